"""Finding the file that a table's row means."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path, PureWindowsPath
from urllib.parse import unquote

from beholder.core import names
from beholder.core.errors import BeholderError
from beholder.core.tables.prefixes import Prefixes, is_file
from beholder.core.tables.reading import Line, Table

HASH = ("image", "sha256")
"""The headings under which a table may give an image's hash."""
DEEPEST = 50
_HASH = re.compile(r"[0-9a-f]{64}")
_ADDRESS = re.compile(r"(?:\w+://[^/]*)?/data/local-files/?\?d=(.*)|\w\w+://([^?#]*).*")
_LABEL_STUDIO_UPLOAD = re.compile(r"(?:^|.*/)upload/\d+/[0-9a-f]{8}-")


def numbered_file(name: str, number: str) -> str:
    """As LFW names a person's images, without the suffix."""
    return f"{'_'.join(name.split())}_{number.removesuffix('.0').zfill(4)}"


def hash_column(table: Table) -> int | None:
    """The column that gives each image's hash beside its file's name, if there is one."""
    columns = (table.column([heading]) for heading in HASH)
    others = (at for at in columns if at is not None and at != table.columns[0])
    return next((at for at in others if any(_HASH.fullmatch(c[at]) for _, c in table.lines)), None)


@dataclass(frozen=True)
class Matches:
    """Where the names in one table lead."""

    paths: dict[str, str] = field(default_factory=dict)
    doubts: dict[str, str] = field(default_factory=dict)
    """For a name that may mean one of the collection's files, why it is not taken to."""
    elsewhere: dict[str, str] = field(default_factory=dict)
    """For a name that fits a file but means another folder's, that file."""

    def find(self, written: str) -> str | None:
        """The path in the collection, or None for another image. A doubt is raised."""
        if written in self.doubts:
            raise BeholderError(self.doubts[written])
        return self.paths.get(written)

    def require(self, written: str) -> str:
        if path := self.find(written):
            return path
        raise BeholderError(self.why_not(written))

    def why_not(self, written: str) -> str:
        """The reason that a name leads to none of the collection's files."""
        if written in self.elsewhere:
            return (
                f"{written} is in another folder than the collection's {self.elsewhere[written]}."
            )
        return f"The collection has no image {written or 'without a name'}."


class Files:
    """A collection's paths, found by any spelling that leaves no doubt."""

    def __init__(
        self, paths: Iterable[str], folder: Path, images: Mapping[str, str] | None = None
    ) -> None:
        """`images` gives the hash of each path that has been read."""
        self._paths, self._folder, self.images = set(paths), folder.resolve(), images or {}

    def require(self, written: str) -> str:
        """The path that one name means."""
        return self.match([written]).require(written)

    def of_rows(self, table: Table, lines: Sequence[Line]) -> tuple[list[str], Matches]:
        """What each line calls its image, and where that leads. A hash overrules a file's name."""
        file, hashes = table.columns[0], hash_column(table) if self.images else None
        written = [
            cells[file]
            if hashes is None or not cells[hashes] or self.images.get(cells[file]) == cells[hashes]
            else cells[hashes]
            for _, cells in lines
        ]
        return written, self.match(written, table.path.parent if hashes is None else None)

    def match(self, written: Iterable[str], beside: Path | None = None) -> Matches:
        """Matches all of a table's names together. `beside` is the folder that the table is in.

        A name is a hash or a path: with either slash, in any case, perhaps without its suffix, and
        with fewer folders in front or with more. More folders must be the same for all rows.
        """
        every = list(dict.fromkeys(written))
        matches, base = Matches(), self._base(every, beside)
        prefixes, shortened = Prefixes(self._folder), {}
        candidates: dict[str, tuple[str, list[str]]] = {}
        for name in every:
            if name in self._paths and not base:
                matches.paths[name] = name
            elif _HASH.fullmatch(name) and name in self._by_hash:
                matches.paths[name] = self._by_hash[name]
            elif split := self._split(path := _path(name, base)):
                candidates[name] = split
                prefixes.add(split[0], split[1][0])
            elif found := self._endings.get(key := names.key(path)):
                candidates[name], shortened[name] = ("", found), posixpath.dirname(key)
            if upload := _LABEL_STUDIO_UPLOAD.match(name):
                shortened[name] = upload[0]
        prefixes.settle(has_bare_names=not self._paths.isdisjoint(matches.paths))
        for name, (prefix, found) in candidates.items():
            if doubt := prefixes.doubt(prefix):
                matches.doubts[name] = doubt
            elif not prefixes.is_own(prefix):
                matches.elsewhere[name] = found[0]
            elif len(found) > 1:
                first, second = sorted(found)[:2]
                matches.doubts[name] = f"{name} could be {first} or {second}. Give its whole path."
            else:
                matches.paths[name] = found[0]
        _doubt_shared_files(matches, shortened)
        return matches

    def _base(self, written: Sequence[str], beside: Path | None) -> str:
        """The table's own folder, if the files that it names are there."""
        if beside is None or (beside := beside.resolve()) == self._folder:
            return ""
        paths = (_path(name, "") for name in written[:: len(written) // 20 + 1])
        relative = (path for path in paths if not PureWindowsPath(path).anchor)
        is_there = any(is_file(beside / path) for path in relative)
        return beside.as_posix() if is_there else ""

    def _split(self, path: str) -> tuple[str, list[str]] | None:
        """The fewest leading folders after which a whole path follows, and the files that fit."""
        within = path.removeprefix(f"{self._folder.as_posix()}/")
        for tail in _tails(path) if within == path else [within]:
            if found := [tail] if tail in self._paths else self._whole.get(names.key(tail)):
                return path.removesuffix(tail), found
        return None

    @cached_property
    def _by_hash(self) -> dict[str, str]:
        return {image: path for path, image in reversed(list(self.images.items()))}

    @cached_property
    def _whole(self) -> dict[str, list[str]]:
        return _index((names.key(path), path) for path in self._paths)

    @cached_property
    def _endings(self) -> dict[str, list[str]]:
        return _index((end, path) for path in self._paths for end in _tails(names.key(path))[1:])


def _index(spellings: Iterable[tuple[str, str]]) -> dict[str, list[str]]:
    """The paths for each spelling, which may also lack its suffix."""
    full, bare = defaultdict(list), defaultdict(list)
    for spelling, path in spellings:
        full[spelling].append(path)
        bare[posixpath.splitext(spelling)[0]].append(path)
    return {**bare, **full}


def _path(written: str, base: str) -> str:
    """A name as a path with forward slashes, without what other programs put around it."""
    # A quote in front is how spreadsheets keep a name from being read as a formula.
    path = re.sub(r"^'(?=\s*[-+=@])", "", written).replace("\\", "/")
    if address := _ADDRESS.fullmatch(path):
        path = unquote(address[1] or address[2] or "")
    if upload := _LABEL_STUDIO_UPLOAD.match(path):
        path = unquote(path[upload.end() :])
    return posixpath.normpath(posixpath.join(base, path)) if path else ""


def _tails(path: str) -> list[str]:
    """The path, and what is left of it after each slash."""
    parts = path.rsplit("/", DEEPEST)
    return ["/".join(parts[start:]) for start in range(len(parts))]


def _doubt_shared_files(matches: Matches, shortened: Mapping[str, str]) -> None:
    """Takes back a shortened name whose file another path leads to: they may be two files.

    `shortened` gives the folders that each such name still has.
    """
    fullest = {path: name for name, path in matches.paths.items() if name not in shortened}
    for name in sorted(shortened.keys() & matches.paths, key=lambda name: (-len(name), name)):
        other = fullest.setdefault(path := matches.paths[name], name)
        if shortened.get(other) != shortened[name]:
            del matches.paths[name]
            matches.doubts[name] = f"{name} and {other} could both be {path}. Write it one way."

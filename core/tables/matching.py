"""Finding the file that a table's row means."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from functools import cached_property
from pathlib import Path

from core import names
from core.errors import BeholderError


def numbered_file(name: str, number: str) -> str:
    """As LFW names a person's images, without the suffix."""
    return f"{'_'.join(name.split())}_{number.removesuffix('.0').zfill(4)}"


class Files:
    """A collection's paths, found by any spelling that leaves no doubt."""

    def __init__(
        self, paths: Iterable[str], folder: Path, images: Mapping[str, str] | None = None
    ) -> None:
        """`images` gives the hash of each path that has been read."""
        self._paths, self._folder, self.images = set(paths), folder, images or {}

    def find(self, written: str) -> str | None:
        """Takes either slash, any case, more or fewer folders in front, and no suffix."""
        if written in self._paths:
            return written
        whole, endings = self._spellings
        # A leading quote is how exports keep a name from being read as a formula.
        tails = [*_tails(written), *_tails(written.removeprefix("'"))]
        found = whole.get(tails[0]) or endings.get(tails[0])
        found = found or next((whole[tail] for tail in tails if tail in whole), [])
        if len(found) > 1:
            first, second = sorted(found)[:2]
            raise BeholderError(f"{written} could be {first} or {second}. Give its whole path.")
        return found[0] if found else None

    def require(self, written: str) -> str:
        path = self.find(written)
        if path is None:
            raise BeholderError(f"The collection has no image {written or 'without a name'}.")
        return path

    @cached_property
    def _spellings(self) -> tuple[dict[str, list[str]], dict[str, list[str]]]:
        whole, endings = defaultdict(list), defaultdict(list)
        for path in self._paths:
            first, *rest = _tails(path)
            whole[first].append(path)
            for tail in (*rest, *(each.rpartition(".")[0] for each in (first, *rest))):
                endings[tail].append(path)
        return whole, endings


def _tails(path: str) -> list[str]:
    parts = [
        part for part in names.key(path).replace("\\", "/").split("/") if part not in ("", ".")
    ]
    return ["/".join(parts[start:]) for start in range(len(parts))] or [""]

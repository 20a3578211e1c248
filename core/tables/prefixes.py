"""Telling which of the folders in front of a table's paths is the collection's."""

import itertools
from collections import defaultdict
from contextlib import suppress
from pathlib import Path

import numpy as np
from PIL import Image

from beholder.core import names
from beholder.core.errors import BeholderError
from beholder.core.images.decoding import open_picture

PROBES = 3
SPLITS = {"train", "training", "val", "valid", "validation", "dev", "test", "testing"}
SIDE, SHADES = 16, 24
"""Two files show one picture if, shrunk to this side, no pixel differs by more shades."""


def is_file(path: Path) -> bool:
    """Whether there is a file. A name that is too long, or a closed folder, is no error."""
    with suppress(OSError):
        return path.is_file()
    return False


class Prefixes:
    """What a table's rows have in front of the collection's paths, such as `/content/train/`."""

    def __init__(self, folder: Path) -> None:
        self._folder, self._parts = folder, _parts(folder.as_posix())
        self._paths: dict[str, list[str]] = defaultdict(list)
        self._own: set[str] = {""}
        self._rivals: list[str] = []

    def add(self, prefix: str, path: str) -> None:
        """Notes a row that reads `prefix` and then one of the collection's paths."""
        if len(self._paths[prefix]) < PROBES:
            self._paths[prefix].append(path)

    def settle(self, has_bare_names: bool) -> None:
        """Chooses the prefixes that spell the collection's folder, or else the one most like it.

        The table may come from another machine, where the folder had another name.
        """
        likeness = {prefix: self._likeness(prefix) for prefix in self._paths if prefix}
        if spelled := {p for p, shared in likeness.items() if shared == len(_parts(p))}:
            self._own |= spelled
            return
        least = 1 if has_bare_names or "" in self._paths else 0
        best: dict[tuple[str, ...], str] = {}
        for prefix in sorted(likeness, key=likeness.__getitem__, reverse=True):
            if likeness[prefix] < least or len(best) > 1:
                break
            if not self._is_another_folder(prefix):
                best[tuple(_parts(prefix))], least = prefix, likeness[prefix]
        self._rivals = list(best.values()) if len(best) > 1 else []
        self._own |= {p for p in likeness if tuple(_parts(p)) in best}

    def is_own(self, prefix: str) -> bool:
        return prefix in self._own

    def doubt(self, prefix: str) -> str | None:
        """Why the prefix is not trusted, if others could as well be the collection's folder."""
        if not (prefix and self._rivals):
            return None
        return (
            f"Both {' and '.join(self._rivals)} could be the collection's folder, "
            f"{self._folder.name}. Keep the rows of one, or give the paths from that folder on."
        )

    def _likeness(self, prefix: str) -> int:
        """How many last folders it shares with the collection's."""
        pairs = zip(reversed(_parts(prefix)), reversed(self._parts), strict=False)
        return sum(1 for _ in itertools.takewhile(lambda pair: pair[0] == pair[1], pairs))

    def _is_another_folder(self, prefix: str) -> bool:
        """Whether it names another split of a data set, or a folder here with other pictures."""
        splits = [SPLITS.intersection(parts[-2:]) for parts in (_parts(prefix), self._parts)]
        parts = prefix.strip("/").split("/")[-10:]
        above, paths = (self._folder, *self._folder.parents), self._paths[prefix]
        places = (folder.joinpath(*parts[n:]) for n in range(len(parts)) for folder in above)
        there = next((place for place in places if is_file(place / paths[0])), None)
        if there and there.resolve() != self._folder:
            return any(_differ(there / path, self._folder / path) for path in paths)
        return all(splits) and splits[0].isdisjoint(splits[1])


def _parts(prefix: str) -> list[str]:
    return [part for part in names.key(prefix).split("/") if part not in ("", "..")]


def _differ(*files: Path) -> bool:
    """Whether two files show different pictures. A resized copy does not."""
    with suppress(BeholderError, OSError):
        pictures = (open_picture(file, 8 * SIDE) for file in files)
        one, other = (np.array(p.resize((SIDE, SIDE), Image.Resampling.BOX), int) for p in pictures)
        return bool(np.abs(one - other).max() > SHADES)
    return False

"""A collection, ready to be searched."""

from bisect import bisect_left
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from beholder.core.encoders.models import Model
from beholder.core.index.space import Space
from beholder.core.vectors import Flags, Floats, Rows


@dataclass(frozen=True, eq=False)
class Index:
    """One row an image, in the order of their files' names."""

    images: list[str]
    files: list[str]
    spaces: dict[Model, Space]
    by_hash: NDArray[np.uint32] | None = None
    """The rows in the order of their images' hashes, if that is known."""
    derived: dict[str, Any] = field(default_factory=dict, repr=False)
    """What has been worked out from it, by name. It goes when the index does."""

    @cached_property
    def rows(self) -> Mapping[str, int]:
        return _Rows(self.images, self.by_hash)

    def raw(self, model: Model, images: Iterable[str]) -> Floats:
        """The images' raw vectors. Rounding gives back the very numbers that were stored."""
        rows = np.array([self.rows[image] for image in images], np.intp)
        return self.spaces[model].raw(rows).astype(np.float16).astype(np.float32)

    def without(self, images: Iterable[str]) -> Flags:
        kept = np.ones(len(self.images), bool)
        kept[[row for row in map(self.rows.get, images) if row is not None]] = False
        return kept

    def part(self, number: int, of: int) -> Flags:
        """One of several parts of equal size, cut by hash and so at random."""
        return self._places_by_hash % of == number if of > 1 else np.ones(len(self.images), bool)

    @cached_property
    def _places_by_hash(self) -> Rows:
        return np.argsort(self.images).argsort()


class _Rows(Mapping[str, int]):
    """Each image's row. It is searched for until that has cost as much as making a dict would."""

    def __init__(self, images: list[str], by_hash: NDArray[np.uint32] | None) -> None:
        self._images, self._by_hash, self._searches = images, by_hash, 0

    def __getitem__(self, image: str) -> int:
        if self._by_hash is None or self._searches > len(self._images) // 20:
            return self._every[image]
        self._searches += 1
        order = self._by_hash.data
        at = bisect_left(order, image, key=self._images.__getitem__)
        if at == len(order) or self._images[order[at]] != image:
            raise KeyError(image)
        return order[at]

    def __iter__(self) -> Iterator[str]:
        return iter(self._images)

    def __len__(self) -> int:
        return len(self._images)

    @cached_property
    def _every(self) -> dict[str, int]:
        return dict(zip(self._images, range(len(self._images)), strict=True))

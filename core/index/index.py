"""A collection, ready to be searched."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np

from beholder.core.encoders.models import Model
from beholder.core.index.space import Space
from beholder.core.vectors import Flags, Rows


@dataclass(frozen=True, eq=False)
class Index:
    """One row an image, in the order of their files' names."""

    images: list[str]
    files: list[str]
    spaces: dict[Model, Space]
    derived: dict[str, Any] = field(default_factory=dict, repr=False)
    """What has been worked out from it, by name. It goes when the index does."""

    @cached_property
    def rows(self) -> dict[str, int]:
        return {image: row for row, image in enumerate(self.images)}

    def without(self, images: Iterable[str]) -> Flags:
        kept = np.ones(len(self.images), bool)
        kept[[self.rows[image] for image in images if image in self.rows]] = False
        return kept

    def part(self, number: int, of: int) -> Flags:
        """One of several parts of equal size, cut by hash and so at random."""
        return self._places_by_hash % of == number if of > 1 else np.ones(len(self.images), bool)

    @cached_property
    def _places_by_hash(self) -> Rows:
        return np.argsort(self.images).argsort()

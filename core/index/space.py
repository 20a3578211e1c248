"""A collection as one model sees it."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from beholder.core.vectors import Floats, Rows

SAMPLE = 5_000


@dataclass(frozen=True, eq=False)
class Space:
    vectors: Floats
    """One unit vector an image."""
    norms: Floats
    pinned_sample: Rows | None = None

    @classmethod
    def of(cls, raw: Floats, pinned_sample: Rows | None = None) -> "Space":
        """Scales `raw` where it lies, as a million vectors leave no room for a copy."""
        norms = np.sqrt(np.einsum("ij,ij->i", raw, raw))
        raw /= np.maximum(norms, 1e-12)[:, None]
        return cls(raw, norms, pinned_sample)

    @cached_property
    def sample(self) -> Rows:
        """The rows that the collection's statistics are taken from."""
        if self.pinned_sample is not None:
            return self.pinned_sample
        rows = np.random.default_rng(0).permutation(len(self.vectors))
        return np.sort(rows[:SAMPLE])

    @cached_property
    def centre(self) -> Floats:
        """The direction that image vectors share and text vectors lack."""
        return np.asarray(self.vectors[self.sample].mean(axis=0))

    @cached_property
    def covariance(self) -> Floats:
        centred = self.vectors[self.sample] - self.centre
        return centred.T @ centred / len(centred)

    def raw(self, rows: Rows) -> Floats:
        return self.vectors[rows] * self.norms[rows, None]

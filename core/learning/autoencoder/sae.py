"""A top-k sparse autoencoder over raw image vectors, in MSAE's parametrisation."""

from dataclasses import dataclass, field
from pathlib import Path
from weakref import WeakKeyDictionary

import numpy as np

from beholder.core.files import written_whole
from beholder.core.index.space import Space
from beholder.core.vectors import Floats, Rows

LATENTS = 4096
ACTIVE = 64


@dataclass(frozen=True, eq=False)
class Codes:
    """The activations that are not zero."""

    rows: Rows
    latents: Rows
    values: Floats
    size: int
    """How many latents there are."""

    def totals(self, weights: Floats | float = 1) -> Floats:
        """Each latent's sum of activations, each times its weight."""
        return np.bincount(self.latents, self.values * weights, self.size).astype(np.float32)


@dataclass(frozen=True, eq=False)
class SparseAutoencoder:
    name: str
    """Where it came from, as pages and records give it."""
    centre: Floats
    scaling: float
    pre_bias: Floats
    encoder: Floats
    latent_bias: Floats
    decoder: Floats
    active: int = ACTIVE
    _samples: WeakKeyDictionary[Space, Codes] = field(default_factory=WeakKeyDictionary, repr=False)

    def encode(self, raw: Floats) -> Floats:
        """z = the `active` largest of ReLU(((x − μ)s − pre_bias)·encoder + latent_bias)"""
        codes = ((raw - self.centre) * self.scaling - self.pre_bias) @ self.encoder
        codes += self.latent_bias
        least = np.partition(codes, -self.active, axis=1)[:, -self.active, None]
        return np.where(codes >= np.maximum(least, 0), codes, 0)

    def mean_code(self, raw: Floats) -> Floats:
        return self._codes(raw).totals() / len(raw)

    def sample_codes(self, space: Space) -> Codes:
        if space not in self._samples:
            self._samples[space] = self._codes(space.raw(space.sample))
        return self._samples[space]

    def usual(self, space: Space) -> Floats:
        """The collection's mean activation."""
        return self.sample_codes(space).totals() / len(space.sample)

    def _codes(self, raw: Floats) -> Codes:
        found = []
        for start in range(0, len(raw), 256):
            codes = self.encode(raw[start : start + 256])
            rows, latents = np.divmod(np.flatnonzero(codes > 0), codes.shape[1])
            found.append((start + rows, latents, codes[rows, latents]))
        rows, latents, values = map(np.concatenate, zip(*found, strict=True))
        return Codes(rows, latents, values, len(self.latent_bias))

    def decode_change(self, latents: Rows, change: Floats) -> Floats:
        """How a raw vector moves when these latents change by so much."""
        return change @ self.decoder[latents] / self.scaling

    def save(self, path: Path) -> None:
        parts = {name: part for name, part in vars(self).items() if not name.startswith("_")}
        with written_whole(path) as file:
            np.savez(file, **parts)

    @classmethod
    def load(cls, path: Path) -> "SparseAutoencoder":
        with np.load(path) as stored:
            parts = dict(stored)
        return cls(**{name: part if part.ndim else part.item() for name, part in parts.items()})

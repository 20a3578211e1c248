"""A top-k sparse autoencoder over raw image vectors, in MSAE's parametrisation."""

from dataclasses import dataclass, field
from pathlib import Path
from weakref import WeakKeyDictionary

import numpy as np

from core.embedding.space import Space
from core.files import written_whole
from core.vectors import Floats, Rows

LATENTS = 4096
ACTIVE = 64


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
    _usual: WeakKeyDictionary[Space, Floats] = field(default_factory=WeakKeyDictionary, repr=False)

    def encode(self, raw: Floats) -> Floats:
        """z = the 64 largest of ReLU(((x − μ)s − pre_bias)·encoder + latent_bias)"""
        codes = ((raw - self.centre) * self.scaling - self.pre_bias) @ self.encoder
        codes += self.latent_bias
        least = np.partition(codes, -ACTIVE, axis=1)[:, -ACTIVE, None]
        return np.where(codes >= np.maximum(least, 0), codes, 0)

    def mean_code(self, raw: Floats) -> Floats:
        parts = np.array_split(raw, len(raw) // 1024 + 1)
        return np.sum([self.encode(part).sum(axis=0) for part in parts], axis=0) / len(raw)

    def usual(self, space: Space) -> Floats:
        """The collection's mean activation."""
        if space not in self._usual:
            self._usual[space] = self.mean_code(space.raw(space.sample))
        return self._usual[space]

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
        return cls(str(parts.pop("name")), scaling=float(parts.pop("scaling")), **parts)

"""The array types of the maths, and the few operations that all of it needs."""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Floats: TypeAlias = NDArray[np.floating[Any]]
Rows: TypeAlias = NDArray[np.intp]
Flags: TypeAlias = NDArray[np.bool_]


def unit(vectors: Floats) -> Floats:
    """Each vector at length 1. A zero vector stays zero."""
    lengths = np.linalg.norm(vectors, axis=-1, keepdims=True)
    scaled: Floats = vectors / np.maximum(lengths, 1e-12)
    return scaled


def mean(vectors: Floats) -> Floats:
    """The mean row, or zero when there is none."""
    total: Floats = vectors.sum(axis=0)
    return total / max(len(vectors), 1)


def top(scores: Floats, k: int, among: Flags | None = None) -> Rows:
    """The rows of the k highest scores, best first."""
    rows = np.arange(len(scores)) if among is None else np.flatnonzero(among)
    if k < len(rows):
        rows = np.sort(rows[np.argpartition(-scores[rows], k)[:k]])
    return rows[np.argsort(-scores[rows], kind="stable")]

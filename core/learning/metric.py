"""Which differences between a collection's images are likely to mean something."""

from weakref import WeakKeyDictionary

import numpy as np

from beholder.core.index.space import Space
from beholder.core.vectors import Floats, unit

SAMPLE = 2_000
NEIGHBOURS = 5

_metrics: WeakKeyDictionary[Space, Floats] = WeakKeyDictionary()


def metric(space: Space) -> Floats:
    """A linear map that damps what differs between neighbours, and moves images towards theirs.

    Being linear, it folds into the model's weights, and scoring stays one scan of the vectors.
    """
    if space not in _metrics:
        rows = np.random.default_rng(0).permutation(space.sample)[:SAMPLE]
        _metrics[space] = _learn(space.vectors[rows] - space.centre)
    return _metrics[space]


def _learn(images: Floats) -> Floats:
    identity = np.eye(images.shape[1], dtype=np.float32)
    if len(images) <= NEIGHBOURS:
        return identity
    directions = unit(images)
    distance = -directions @ directions.T
    np.fill_diagonal(distance, np.inf)
    local = images[np.argpartition(distance, NEIGHBOURS - 1, axis=1)[:, :NEIGHBOURS]].mean(axis=1)
    differences = images - local
    noise, axes = np.linalg.eigh(differences.T @ differences)
    damping = axes * (1 + noise / (noise.mean() + 1e-9)) ** -0.25
    damped = images @ damping
    gram = damped.T @ damped
    ridge = (gram.diagonal().mean() + 1e-9) * identity
    return damping @ (identity + np.linalg.solve(gram + ridge, damped.T @ (local @ damping)))

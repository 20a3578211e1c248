"""Groups of like images in which errors gather, found from the embeddings alone."""

import warnings
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from scipy.cluster.vq import kmeans2

from beholder.core.analysis.accuracy import LEVEL, Split, Tally, worse
from beholder.core.analysis.rules import SMALL
from beholder.core.vectors import Flags, Floats

AXES = 64
CLUSTERS = (8, 24, 64)
SHARES = (0.025, 0.05, 0.1, 0.2, 0.4)
MOST = 3


@dataclass(frozen=True, eq=False)
class Found:
    members: Flags
    split: Split
    p: float
    direction: Floats
    """What sets the group's errors apart from the other results."""


def error_groups(vectors: Floats, correct: Flags, phrases: Floats) -> list[Found]:
    """The clearest group, then the clearest among the results that are left, and so on.

    Clusters, phrases and learned directions each get a third of the test's level.
    """
    centred = vectors - vectors.mean(axis=0)
    variances, axes = np.linalg.eigh(centred.T @ centred)
    # Or whatever varies most in the collection, such as sex, would describe every group.
    damping = axes / np.sqrt(variances.clip(0) + 8 * variances.mean() + 1e-9) @ axes.T
    points = centred @ axes[:, -AXES:]
    fixed = [list(_clusters(points)), list(_tops(phrases @ damping @ centred.T))]
    left, found = np.ones(len(correct), bool), list[Found]()
    while len(found) < MOST and (left & ~correct).any():
        kinds = [[(members, left) for members in kind] for kind in fixed]
        kinds.append(list(_learned(points, correct, left)))
        tests = [test for kind in kinds for test in _tested(kind, correct)]
        p, split, members = min(tests, key=lambda test: test[0], default=(1, None, left))
        if split is None or (p := len(kinds) * p) >= LEVEL:
            break
        members, left = members & left, left & ~members
        direction = vectors[members & ~correct].mean(axis=0) - vectors[left].mean(axis=0)
        found.append(Found(members, split, p, damping @ direction))
    return found


def _tested(
    candidates: list[tuple[Flags, Flags]], correct: Flags
) -> Iterator[tuple[float, Split, Flags]]:
    """A candidate is its members, and the results that it may be tested on."""
    splits = [
        (Split(Tally.of(correct, members & among), Tally.of(correct, ~members & among)), members)
        for members, among in candidates
        if np.count_nonzero(members & among) >= SMALL / 2
    ]
    for p, (split, members) in zip(worse([split for split, _ in splits]), splits, strict=True):
        yield p, split, members


def _tops(scores: Floats) -> Iterator[Flags]:
    """For each row of scores, each of the highest shares."""
    for least in np.quantile(scores, 1 - np.array(SHARES), axis=1):
        yield from scores > least[:, None]


def _clusters(points: Floats) -> Iterator[Flags]:
    for count in (count for count in CLUSTERS if count * SMALL <= len(points)):
        with warnings.catch_warnings(action="ignore"):  # A cluster may come out empty.
            _, labels = kmeans2(points, count, minit="points", rng=0)
        yield from (labels == cluster for cluster in range(count))


def _learned(points: Floats, correct: Flags, left: Flags) -> Iterator[tuple[Flags, Flags]]:
    """Ridge regression finds where one half's errors lie, and only the other half is tested."""
    half = np.random.default_rng(0).random(len(correct)) < 0.5
    for taught, held in ((left & half, left & ~half), (left & ~half, left & half)):
        if len(set(correct[taught])) == 2:
            own = points[taught] - points[taught].mean(axis=0)
            gram = own.T @ own
            ridge = (gram.diagonal().mean() + 1e-9) * np.eye(len(gram))
            scores = points @ np.linalg.solve(gram + ridge, own.T @ ~correct[taught])
            yield from ((members, held) for members in _tops(scores[None]))

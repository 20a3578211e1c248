"""A simulated user, who marks what the ranker shows from known labels."""

import hashlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from beholder.core.learning.evidence import Marked
from beholder.core.learning.mode import Mode
from beholder.core.learning.ranker import Ranker
from beholder.core.metrics.measures import average_precision
from beholder.core.vectors import Flags, top

ROUND = 10
CHECKPOINTS = (10, 20, 50, 100)
SEEDS = (0, 1, 2)


@dataclass(frozen=True)
class Protocol:
    mode: Mode = Mode.TEACH
    checkpoints: tuple[int, ...] = CHECKPOINTS
    noise: float = 0
    """The chance that a mark is wrong."""


@dataclass(frozen=True)
class Point:
    marks: int
    ap: float
    p_at_10: float


def held_out(files: Sequence[str], seed: int) -> Flags:
    """The half of a collection that is scored and never shown."""
    return np.array([hashlib.sha256(f"{seed}:{f}".encode()).digest()[0] % 2 == 0 for f in files])


def taught(
    ranker: Ranker, answers: Flags, showable: Flags, protocol: Protocol
) -> Iterator[tuple[Ranker, Flags]]:
    """At each checkpoint, the ranker and which images it has marks for."""
    rows, is_marked = np.empty(0, np.intp), np.zeros(len(answers), bool)
    for checkpoint in protocol.checkpoints:
        while len(rows) < checkpoint and (left := showable & ~is_marked).any():
            rows = np.r_[
                rows, ranker.choose(protocol.mode, min(ROUND, checkpoint - len(rows)), left)
            ]
            is_marked[rows] = True
            ranker = ranker.given(
                [Marked(e.space.raw(rows), answers[rows]) for e in ranker.evidence]
            )
        yield ranker, is_marked.copy()


def play(
    ranker: Ranker, truth: Flags, test: Flags, protocol: Protocol, seed: int
) -> Iterator[Point]:
    answers = truth ^ (np.random.default_rng(seed).random(len(truth)) < protocol.noise)
    rankers = taught(ranker, answers, ~test, protocol)
    for marks, (learned, _) in zip(protocol.checkpoints, rankers, strict=True):
        scores = learned.scores
        hits = int(truth[top(scores, 10, test)].sum())
        yield Point(marks, average_precision(scores[test], truth[test]), hits / 10)

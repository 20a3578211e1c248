"""Measures of one ranking. `qrels` says whether each judged image is relevant."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from beholder.core.vectors import Flags, Floats


@dataclass(frozen=True)
class Precision:
    """P@k, which is a range until every one of the top k is judged."""

    k: int
    hits: int
    judged: int
    shown: int

    @property
    def low(self) -> float:
        return self.hits / self.k

    @property
    def high(self) -> float:
        return (self.hits + self.shown - self.judged) / self.k

    @property
    def share_judged(self) -> float:
        return self.judged / self.shown if self.shown else 0.0

    @property
    def span(self) -> str:
        return f"{self.low:.1f}" if self.judged == self.shown else f"{self.low:.1f}–{self.high:.1f}"


def precision(ranked: Sequence[str], qrels: Mapping[str, bool], k: int) -> Precision:
    judged = [qrels[image] for image in ranked[:k] if image in qrels]
    return Precision(k, sum(judged), len(judged), len(ranked[:k]))


def ndcg(ranked: Sequence[str], qrels: Mapping[str, bool], k: int) -> float:
    """Σ relᵢ / log₂(i + 1) over the top k, as a share of the best that `qrels` allows."""
    gain = sum(1 / math.log2(i + 2) for i, image in enumerate(ranked[:k]) if qrels.get(image))
    ideal = sum(1 / math.log2(i + 2) for i in range(min(k, sum(qrels.values()))))
    return gain / ideal if ideal else 0.0


def average_precision(scores: Floats, relevant: Flags) -> float:
    """The mean of the precision at each relevant image. Ties share the last of their ranks."""
    found = np.sort(-scores[relevant])
    ranks = np.searchsorted(np.sort(-scores), found, side="right")
    return float(np.mean(np.searchsorted(found, found, side="right") / ranks))

"""Comparing two ways to rank on the same sampled units."""

import itertools
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy import stats

from beholder.core.vectors import Floats


@dataclass(frozen=True)
class Paired:
    units: int
    baseline: float
    other: float
    interval: tuple[float, float] | None
    """Student's 95% interval for the mean difference; None for a single unit."""
    p: float
    """Wilcoxon's signed-rank test, two-sided."""
    effect: float
    """The rank-biserial correlation, from −1 to 1."""

    @property
    def difference(self) -> float:
        return self.other - self.baseline


def interval(
    values: Sequence[float] | Floats, least: float, most: float = 1
) -> tuple[float, float] | None:
    """Student's 95% interval for the mean, cut to the values that it can take."""
    if len(values) < 2:
        return None
    reach = stats.t.ppf(0.975, len(values) - 1) * np.std(values, ddof=1) / np.sqrt(len(values))
    return max(float(np.mean(values) - reach), least), min(float(np.mean(values) + reach), most)


def paired(baseline: Sequence[float], other: Sequence[float], *, reach: float = 1) -> Paired:
    """`reach` is the largest difference that there can be."""
    # Rounded, so that 0.3 − 0.2 ties with 0.2 − 0.1.
    differences = np.round(np.subtract(np.asarray(other), np.asarray(baseline)), 12)
    unequal = differences[differences != 0]
    ranks = stats.rankdata(np.abs(unequal))
    return Paired(
        len(differences),
        float(np.mean(baseline)),
        float(np.mean(other)),
        interval(differences, -reach, reach),
        _wilcoxon(differences) if len(unequal) > 1 else 1.0,
        float(ranks @ np.sign(unequal) / max(ranks.sum(), 1)),
    )


def _wilcoxon(differences: Floats) -> float:
    if len(differences) > 13:
        return float(stats.wilcoxon(differences).pvalue)
    # Exact. For so few, with ties, SciPy tries the same signs one at a time, which takes seconds.
    unequal = differences[differences != 0]
    ranks = stats.rankdata(np.abs(unequal))
    sums = np.array(list(itertools.product((1, -1), repeat=len(ranks)))) @ ranks
    return float(np.mean(np.abs(sums) >= abs(ranks @ np.sign(unequal))))


def holm(p_values: Sequence[float]) -> list[float]:
    """Holm's correction for making all of these tests."""
    order = np.argsort(p_values)
    stepped = np.maximum.accumulate(np.take(p_values, order) * np.arange(len(order), 0, -1))
    return [float(p) for p in np.minimum(stepped, 1)[np.argsort(order)]]


def p_text(p: float) -> str:
    return "p < 0.001" if p < 0.001 else f"p = {p:.3f}"

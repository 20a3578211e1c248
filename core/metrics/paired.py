"""Comparing two ways to rank on the same sampled units."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy import stats


@dataclass(frozen=True)
class Paired:
    units: int
    baseline: float
    other: float
    interval: tuple[float, float] | None
    """Student's 95% interval for the mean difference; None for a single unit."""
    p: float
    """Wilcoxon's signed-rank test, two-sided."""

    @property
    def difference(self) -> float:
        return self.other - self.baseline


def paired(baseline: Sequence[float], other: Sequence[float]) -> Paired:
    # Rounded, so that 0.3 − 0.2 ties with 0.2 − 0.1.
    differences = np.round(np.subtract(other, baseline), 12)
    units, middle = len(differences), float(differences.mean())
    interval, p = None, 1.0
    if units > 1:
        reach = float(stats.t.ppf(0.975, units - 1) * differences.std(ddof=1) / np.sqrt(units))
        interval = (max(middle - reach, -1), min(middle + reach, 1))
    if np.count_nonzero(differences) > 1:
        p = float(stats.wilcoxon(differences).pvalue)
    return Paired(units, float(np.mean(baseline)), float(np.mean(other)), interval, p)


def holm(p_values: Sequence[float]) -> list[float]:
    """Holm's correction for making all of these tests."""
    order = np.argsort(p_values)
    stepped = np.maximum.accumulate(np.take(p_values, order) * np.arange(len(order), 0, -1))
    return [float(p) for p in np.minimum(stepped, 1)[np.argsort(order)]]

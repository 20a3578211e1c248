"""A group's accuracy, and whether it differs from the rest's by more than chance."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy import stats

from beholder.core.metrics.paired import holm
from beholder.core.tables.tags import NO, YES, Verdicts
from beholder.core.vectors import Flags

LEVEL = 0.01
"""Stricter than usual, since images of one person or scene are not independent."""
Z = 1.959964


@dataclass(frozen=True)
class Tally:
    total: int
    correct: int

    @classmethod
    def of(cls, correct: Flags, among: Flags) -> "Tally":
        return cls(int(np.count_nonzero(among)), int(np.count_nonzero(correct & among)))

    @property
    def errors(self) -> int:
        return self.total - self.correct

    @property
    def accuracy(self) -> float | None:
        return self.correct / self.total if self.total else None

    @property
    def error_rate(self) -> float:
        return self.errors / max(self.total, 1)

    @property
    def interval(self) -> tuple[float, float]:
        """Wilson's, at 95%."""
        middle = (self.correct + Z**2 / 2) / (self.total + Z**2)
        reach = Z * (self.correct * self.error_rate + Z**2 / 4) ** 0.5 / (self.total + Z**2)
        return max(middle - reach, 0), min(middle + reach, 1)

    def __str__(self) -> str:
        if not self.total:
            return "no results"
        span = "95% interval {:.1%} to {:.1%}".format(*self.interval)
        return f"{self.correct:,} of {self.total:,} right ({self.accuracy:.1%}, {span})"


@dataclass(frozen=True)
class Split:
    """Results of which it is not known whether they are in the group are on neither side."""

    group: Tally
    rest: Tally

    @classmethod
    def of(cls, correct: Flags, members: Verdicts) -> "Split":
        return cls(Tally.of(correct, members == YES), Tally.of(correct, members == NO))


def worse(splits: Sequence[Split]) -> list[float]:
    """For each group, Fisher's one-sided p that it has more errors than its rest, after Holm."""
    counts = [(s.group.errors, s.group.total, s.rest.errors, s.rest.total) for s in splits]
    errors, size, other_errors, others = np.array(counts, int).reshape(-1, 4).T
    p = stats.hypergeom.sf(errors - 1, size + others, errors + other_errors, size)
    return holm(np.nan_to_num(p, nan=1).tolist())


def mcnemar(only_first: int, only_second: int) -> float:
    """Exact and two-sided, from the results that just one of two models has right."""
    differing = only_first + only_second
    return float(stats.binomtest(only_first, differing).pvalue) if differing else 1.0


def difference_interval(only_first: int, only_second: int, total: int) -> tuple[float, float]:
    """Agresti and Min's, at 95%, for the first model's accuracy less the second's."""
    lead, size = only_first - only_second, total + 2
    reach = Z * (only_first + only_second + 1 - lead**2 / size) ** 0.5
    return max((lead - reach) / size, -1), min((lead + reach) / size, 1)

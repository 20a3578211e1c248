"""How good the predicted labels are, from a random sample that the model was not fitted on."""

from dataclasses import dataclass

import numpy as np

from beholder.core.learning.likelihoods import sigmoid
from beholder.core.vectors import Flags, Floats, Rows, top

SIZE = 48
LEVEL = 0.9
PROPOSALS = 50_000
DRAWS = 2_000
KNOTS = np.arange(-12.0, 9.0, 2.0)


@dataclass(frozen=True)
class Estimate:
    value: float
    low: float
    high: float


@dataclass(frozen=True)
class Quality:
    """Of the labels that were predicted, not marked."""

    precision: Estimate | None
    """None when no image is predicted relevant."""
    recall: Estimate | None
    relevant: Estimate


def draw(log_odds: Floats, among: Flags, random: np.random.Generator) -> Rows:
    """A third each by predicted label, by probability and uniformly, in random order.

    A uniform sample would hold almost no relevant image when they are rare.
    """
    parts: list[Floats] = [
        np.where(among, part, 0.0) for part in (log_odds > 0, sigmoid(log_odds), 1)
    ]
    chances = sum(part / max(part.sum(), 1e-12) for part in parts)
    keys = np.log(np.maximum(chances, 1e-300)) + random.gumbel(size=len(among))
    return random.permutation(top(keys, SIZE, among))


def quality(audited: Floats, relevant: Flags, unmarked: Floats, threshold: float) -> Quality:
    """From the log-odds of the audited and the unmarked images.

    The true log-odds are the model's plus an unknown curve. Curves are drawn from their prior and
    weighted by the audit, and each one then labels the unmarked images. The sample must have
    been drawn by these very scores, as only then do its chances cancel.
    """
    random = np.random.default_rng(0)
    curves = _curves(random)
    true = audited + curves @ _between_knots(audited)
    fit = -np.logaddexp(0, np.where(relevant, -true, true)).sum(axis=1)
    weights = np.exp(fit - fit.max())
    curves = random.choice(curves, DRAWS, p=weights / weights.sum())

    def count_relevant(log_odds: Floats) -> Rows:
        levels, sizes = np.unique(log_odds.round(1), return_counts=True)
        return random.binomial(sizes, sigmoid(levels + curves @ _between_knots(levels))).sum(axis=1)

    predicted = sigmoid(unmarked) >= threshold
    found, missed = count_relevant(unmarked[predicted]), count_relevant(unmarked[~predicted])
    total = found + missed
    return Quality(
        _estimate(found / predicted.sum()) if predicted.any() else None,
        _estimate(found[total > 0] / total[total > 0]) if total.any() else None,
        _estimate(total.astype(float)),
    )


def _curves(random: np.random.Generator) -> Floats:
    """At the knots: a shift, a change of slope, and a random walk."""
    shift = random.normal(0, 2, (PROPOSALS, 1))
    # Wide, as a model that parts the classes cleanly is far too modest about it.
    slope = random.lognormal(0.4, 1, (PROPOSALS, 1))
    walk = random.normal(0, 1.3, (PROPOSALS, len(KNOTS))).cumsum(axis=1)
    return shift + (slope - 1) * (KNOTS + 1) + walk - walk[:, KNOTS == 0]


def _between_knots(log_odds: Floats) -> Floats:
    return np.array([np.interp(log_odds, KNOTS, knot) for knot in np.eye(len(KNOTS))])


def _estimate(draws: Floats) -> Estimate:
    shares = [0.5, (1 - LEVEL) / 2, (1 + LEVEL) / 2]
    return Estimate(*map(float, np.quantile(draws, shares, method="nearest")))

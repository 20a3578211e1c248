"""Bayesian logistic regression: P(relevant) = σ(offset + features · u), with u ~ N(0, I)."""

from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np

from core.vectors import Floats


def sigmoid(log_odds: Floats) -> Floats:
    return np.exp(-np.logaddexp(0, -log_odds))


@dataclass(frozen=True, eq=False)
class Posterior:
    """Laplace's approximation, u ~ N(mode, H⁻¹), with H = I + Σ p(1 − p) x xᵀ over the marks."""

    features: Floats
    offsets: Floats
    targets: Floats
    """1 for relevant and 0 for irrelevant; between, a mark that is partly believed."""
    mode: Floats

    @cached_property
    def log_odds(self) -> Floats:
        return self.offsets + self.features @ self.mode

    @cached_property
    def probabilities(self) -> Floats:
        return sigmoid(self.log_odds)

    @cached_property
    def curvatures(self) -> Floats:
        return self.probabilities * (1 - self.probabilities)

    @cached_property
    def loss(self) -> float:
        misfit = np.logaddexp(0, self.log_odds) - self.targets * self.log_odds
        return float(misfit.sum() + self.mode @ self.mode / 2)

    def solve(self, vectors: Floats, once: bool = False) -> Floats:
        """H⁻¹ · vectors, exactly. Unless it is needed only `once`, the inverse is kept."""
        weighted, system = self._system
        divide = partial(np.linalg.solve, system) if once else partial(np.matmul, self._inverse)
        if len(system) == len(self.mode):
            return divide(vectors)
        return vectors - weighted.T @ divide(weighted @ vectors)

    @cached_property
    def variances(self) -> Floats:
        """Of the marked images' log-odds."""
        return (self.features * self.solve(self.features.T).T).sum(axis=1)

    @cached_property
    def _inverse(self) -> Floats:
        return np.linalg.inv(self._system[1])

    @cached_property
    def _system(self) -> tuple[Floats, Floats]:
        """H or, with fewer marks than features, the smaller matrix of Woodbury's identity."""
        weighted = self.features * np.sqrt(self.curvatures)[:, None]
        is_wide = len(weighted) < len(self.mode)
        gram = weighted @ weighted.T if is_wide else weighted.T @ weighted
        return weighted, gram + np.eye(len(gram))


def fit(
    features: Floats, offsets: Floats, targets: Floats, start: Floats | None = None
) -> Posterior:
    """Newton's method. A full step can overshoot, so it is halved until the loss falls."""
    mode = np.zeros(features.shape[1]) if start is None else start
    now = Posterior(features, offsets, targets, mode)
    for _ in range(100):
        downhill = features.T @ (targets - now.probabilities) - now.mode
        step = now.solve(downhill, once=True)
        if step @ downhill < 1e-9:
            break
        while (moved := Posterior(features, offsets, targets, now.mode + step)).loss > now.loss:
            step = step / 2
        now = moved
    return now

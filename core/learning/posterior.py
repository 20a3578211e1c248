"""Bayesian logistic regression: P(relevant) = σ(offset + features · u), with u ~ N(0, I)."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from beholder.core.vectors import Floats


def sigmoid(log_odds: Floats) -> Floats:
    return 1 / (1 + np.exp(-np.maximum(log_odds, -80)))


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

    def solve(self, vectors: Floats) -> Floats:
        """H⁻¹ · vectors, exactly."""
        weighted, inverse = self._inverse
        if len(inverse) == len(self.mode):
            return inverse @ vectors
        return vectors - weighted.T @ (inverse @ (weighted @ vectors))

    @cached_property
    def variances(self) -> Floats:
        """Of the marked images' log-odds."""
        return (self.features * self.solve(self.features.T).T).sum(axis=1)

    @cached_property
    def leverages(self) -> Floats:
        """Curvature times variance, which Woodbury's matrix has on its diagonal for nothing."""
        inverse = self._inverse[1]
        is_wide = len(inverse) < len(self.mode)
        return 1 - inverse.diagonal() if is_wide else self.curvatures * self.variances

    @cached_property
    def _inverse(self) -> tuple[Floats, Floats]:
        """Of H or, with fewer marks than features, of the smaller matrix of Woodbury's identity."""
        weighted = self.features * np.sqrt(self.curvatures)[:, None]
        is_wide = len(weighted) < len(self.mode)
        gram = weighted @ weighted.T if is_wide else weighted.T @ weighted
        return weighted, np.linalg.inv(gram + np.eye(len(gram)))


def fit(
    features: Floats, offsets: Floats, targets: Floats, start: Floats | None = None
) -> Posterior:
    """Newton's method. A full step can overshoot, so it is halved until the loss falls.

    As H ⪰ I, the mode is no farther away than the gradient is long.
    """
    mode = np.zeros(features.shape[1]) if start is None else start
    now, coarse = Posterior(features, offsets, targets, mode), features.astype(np.float32)
    for _ in range(100):
        downhill = features.T @ (targets - now.probabilities) - now.mode
        if downhill @ downhill < 1e-10:
            break
        step = _rough_solve(coarse, now.curvatures.astype(np.float32), downhill.astype(np.float32))
        while (moved := Posterior(features, offsets, targets, now.mode + step)).loss > now.loss:
            step = step / 2
        now = moved
    return now


def _rough_solve(features: Floats, curvatures: Floats, vector: Floats) -> Floats:
    """H⁻¹ · vector to within 3%, by conjugate gradients: enough for a step, and far cheaper."""
    solved, residual, direction = np.zeros_like(vector), vector, vector
    enough = 1e-3 * (size := vector @ vector)
    for _ in range(len(vector)):
        product = direction + (curvatures * (features @ direction)) @ features
        length = size / (direction @ product)
        solved, residual = solved + length * direction, residual - length * product
        size, before = residual @ residual, size
        if size < enough:
            break
        direction = residual + size / before * direction
    return solved

"""A Bayesian linear model: an image's score is offset + features · u, with u ~ N(0, I)."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from beholder.core.learning.likelihoods import YES_OR_NO, Likelihood
from beholder.core.vectors import Floats


@dataclass(frozen=True, eq=False)
class Posterior:
    """Laplace's approximation, u ~ N(mode, H⁻¹), with H = I + Σ curvature · x xᵀ over the marks."""

    features: Floats
    offsets: Floats
    targets: Floats
    mode: Floats
    likelihood: Likelihood

    @cached_property
    def scores(self) -> Floats:
        """Of the marked images. For yes or no, they are log-odds."""
        return self.offsets + self.features @ self.mode

    @cached_property
    def residuals(self) -> Floats:
        return self.likelihood.residuals(self.scores, self.targets)

    @cached_property
    def curvatures(self) -> Floats:
        return self.likelihood.curvatures(self.scores, self.targets)

    @cached_property
    def loss(self) -> float:
        losses = self.likelihood.losses(self.scores, self.targets)
        return float(losses.sum() + self.mode @ self.mode / 2)

    def solve(self, vectors: Floats) -> Floats:
        """H⁻¹ · vectors, exactly."""
        weighted, inverse = self._inverse
        if len(inverse) == len(self.mode):
            return inverse @ vectors
        return vectors - weighted.T @ (inverse @ (weighted @ vectors))

    @cached_property
    def variances(self) -> Floats:
        """Of the marked images' scores."""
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
    features: Floats,
    offsets: Floats,
    targets: Floats,
    start: Floats | None = None,
    likelihood: Likelihood = YES_OR_NO,
) -> Posterior:
    """Newton's method. A full step can overshoot, so it is halved until the loss falls.

    As H ⪰ I, the mode is no farther away than the gradient is long.
    """
    mode = np.zeros(features.shape[1]) if start is None else start
    now = Posterior(features, offsets, targets, mode, likelihood)
    coarse = features.astype(np.float32)
    for _ in range(100):
        downhill = features.T @ now.residuals - now.mode
        if downhill @ downhill < 1e-10:
            break
        step = _rough_solve(coarse, now.curvatures.astype(np.float32), downhill.astype(np.float32))
        while (moved := replace(now, mode=now.mode + step)).loss > now.loss:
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

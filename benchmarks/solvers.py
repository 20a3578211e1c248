"""Koh and Liang's two approximate ways to H⁻¹v, on Hessian-vector products."""

import numpy as np
from scipy.sparse.linalg import LinearOperator, cg

from beholder.core.learning.posterior import Posterior
from beholder.core.vectors import Floats, Rows


def hessian_times(
    posterior: Posterior, vector: Floats, marks: Rows | slice = slice(None)
) -> Floats:
    """From all marks, or estimated from some."""
    features = posterior.features[marks]
    share = len(features) / len(posterior.features)
    return vector + features.T @ (posterior.curvatures[marks] * (features @ vector)) / share


def conjugate_gradients(posterior: Posterior, vector: Floats) -> Floats:
    size = len(vector)
    hessian = LinearOperator((size, size), lambda v: hessian_times(posterior, v), dtype=float)
    return cg(hessian, vector, rtol=1e-4)[0]


def stochastic(posterior: Posterior, vector: Floats, depth: int = 1000, repeats: int = 4) -> Floats:
    """hⱼ = v + (I − H / scale) hⱼ₋₁, with H from 32 random marks a step, and H⁻¹v ≈ h / scale."""
    random = np.random.default_rng(0)
    scale = 1 + posterior.curvatures @ (posterior.features**2).sum(axis=1)  # At least ‖H‖.
    total = np.zeros_like(vector)
    for _ in range(repeats):
        estimate = vector
        for marks in random.integers(len(posterior.features), size=(depth, 32)):
            estimate = vector + estimate - hessian_times(posterior, estimate, marks) / scale
        total += estimate
    return total / repeats / scale

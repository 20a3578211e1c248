"""Which images the model would learn most from."""

import numpy as np

from beholder.core.learning.likelihoods import sigmoid
from beholder.core.learning.personal import Personal
from beholder.core.vectors import Rows

SHORTLIST = 500


def most_telling(model: Personal, shortlist: Rows, count: int) -> Rows:
    """Greedily, those whose marks should most cut the variance of the likely relevant images.

    Each choice is conditioned on those before it, so a batch does not ask one question twice.
    """
    features = model.prior.features(model.vectors(shortlist))
    covariance = (features @ model.posterior.solve(features.T)).astype(np.float32)
    softening = 1 + np.pi / 8 * covariance.diagonal()
    p = sigmoid(model.log_odds[shortlist] / np.sqrt(softening)).clip(1e-6, 1 - 1e-6)
    noise = (softening / (p * (1 - p)) - covariance.diagonal()).astype(np.float32)
    importance = (p * p * (1 - p)).astype(np.float32)
    chosen: list[int] = []
    for _ in range(min(count, len(shortlist))):
        total = covariance.diagonal() + noise
        gain = importance @ covariance**2 / total
        gain[chosen] = -1
        chosen.append(best := int(gain.argmax()))
        covariance -= np.outer(covariance[best], covariance[best] / total[best])
    return shortlist[chosen]

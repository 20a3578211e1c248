"""How a mark depends on an image's score f. A new kind of mark needs a new likelihood."""

from typing import Protocol

import numpy as np

from beholder.core.vectors import Floats


def sigmoid(log_odds: Floats) -> Floats:
    return 1 / (1 + np.exp(-np.maximum(log_odds, -80)))


class Likelihood(Protocol):
    """P(mark | f), with a loss that is convex in f. Each method gives one value a mark."""

    def losses(self, scores: Floats, targets: Floats) -> Floats:
        """−log P(mark | f)"""

    def residuals(self, scores: Floats, targets: Floats) -> Floats:
        """−∂ loss / ∂f"""

    def curvatures(self, scores: Floats, targets: Floats) -> Floats:
        """∂² loss / ∂f²"""


class YesOrNo:
    """P(relevant) = σ(f). A target is 1 or 0, or lies between if its mark is partly believed."""

    def losses(self, scores: Floats, targets: Floats) -> Floats:
        return np.logaddexp(0, scores) - targets * scores

    def residuals(self, scores: Floats, targets: Floats) -> Floats:
        return targets - sigmoid(scores)

    def curvatures(self, scores: Floats, targets: Floats) -> Floats:
        probabilities = sigmoid(scores)
        return probabilities * (1 - probabilities)


YES_OR_NO: Likelihood = YesOrNo()

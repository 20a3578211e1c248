"""What each mark does to an image's log-odds, by influence functions (Koh and Liang, 2017)."""

from beholder.core.learning.personal import Personal
from beholder.core.learning.posterior import Posterior
from beholder.core.vectors import Floats

FRAGILE = 2
"""A label that so few marks can flip is fragile."""
ESTIMATE_SLACK = 3


def upweighting(posterior: Posterior, solved: Floats) -> Floats:
    """−∇f(x)ᵀ H⁻¹ ∇L(z) for each mark z, where `solved` is H⁻¹ ∇f(x) and f is the log-odds."""
    return (posterior.features @ solved) * posterior.residuals


def removal_factors(posterior: Posterior) -> Floats:
    """1 / (1 − leverage). Removing a mark also takes its term out of H, which this allows for."""
    return 1 / (1 - posterior.leverages)


def influences(model: Personal, image: Floats) -> Floats:
    """For each mark, the image's log-odds less what they would be without it."""
    posterior = model.posterior
    solved = posterior.solve(model.prior.features(image[None])[0])
    return upweighting(posterior, solved) * removal_factors(posterior)


def left_out(posterior: Posterior) -> Floats:
    """Each marked image's log-odds as the other marks would have it: less its self-influence."""
    own = posterior.variances * posterior.residuals
    return posterior.scores - own * removal_factors(posterior)


def flipping_marks(model: Personal, image: Floats) -> tuple[list[int], float] | None:
    """One or two marks without which the image's label flips, and its log-odds after that refit."""
    (log_odds,) = model.log_odds_of(image[None])
    side = 1 if log_odds >= 0 else -1
    left, removed = list(range(len(model.examples.relevant))), []
    for budget in range(min(FRAGILE, len(left)), 0, -1):
        support = side * influences(model, image)
        if ESTIMATE_SLACK * budget * support.max() < abs(log_odds):
            break
        model = model.without([strongest := int(support.argmax())])
        removed.append(left.pop(strongest))
        (log_odds,) = model.log_odds_of(image[None])
        if (log_odds >= 0) != (side > 0):
            return removed, float(log_odds)
    return None

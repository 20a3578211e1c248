"""Which marks are likely to be slips."""

import numpy as np

from beholder.core.learning.influence import left_out
from beholder.core.learning.likelihoods import sigmoid
from beholder.core.learning.personal import Personal
from beholder.core.learning.posterior import fit
from beholder.core.vectors import Flags, Floats

SLIP_RATE = 0.1
PASSES = 4


def slip_chances(model: Personal, confirmed: Flags) -> Floats:
    """By Bayes' rule, from what the other marks say of each marked image.

    Slips vouch for one another, so the model is refitted with the doubtful marks believed less.
    """
    posterior = model.posterior
    marks = posterior.targets
    mark_log_odds = (2 * marks - 1) * np.log((1 - SLIP_RATE) / SLIP_RATE)
    for remaining in reversed(range(PASSES)):
        believed = np.where(confirmed, marks, sigmoid(left_out(posterior) + mark_log_odds))
        if remaining:
            posterior = fit(posterior.features, posterior.offsets, believed, posterior.mode)
    return np.abs(marks - believed)

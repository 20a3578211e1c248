"""Marks that may be slips."""

import numpy as np

from beholder.core.learning.doubts import slip_chances
from beholder.core.workflows.profiles import personal
from beholder.core.workflows.search.context import Context

WORTH_A_LOOK = 0.1


def doubts(context: Context) -> dict[str, float]:
    """Every marked image, the most doubtful first.

    Confirmed marks get 0. So do unsure and audit marks, which the model has no say in.
    """
    profile, fitted = context.own_profile, personal.fitted(context)
    confirmed = np.array([image in profile.confirmed for image in fitted.images], bool)
    chances = zip(fitted.images, slip_chances(fitted.model, confirmed).tolist(), strict=True)
    every = dict.fromkeys(profile.marks, 0.0) | dict(chances)
    return dict(sorted(every.items(), key=lambda each: -each[1]))

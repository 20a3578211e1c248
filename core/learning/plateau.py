"""Whether marks still change anything."""

import numpy as np

from beholder.core.learning.likelihoods import sigmoid
from beholder.core.learning.personal import Personal

RECENT = 20
SETTLED = 0.1


def recent_change(model: Personal) -> float | None:
    """Σ|p − p′| / Σ max(p, p′) over the collection, p′ being without the last 20 marks."""
    count = len(model.examples.relevant)
    if count < 2 * RECENT or not model.examples.relevant.any():
        return None
    images = model.vectors(model.spaces[0].sample)
    earlier = model.without(range(count - RECENT, count))
    now, before = (sigmoid(each.log_odds_of(images)) for each in (model, earlier))
    return float(np.abs(now - before).sum() / np.maximum(now, before).sum())

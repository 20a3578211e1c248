"""Keeping near-duplicates out of one batch."""

import numpy as np

from beholder.core.index.space import Space
from beholder.core.vectors import Flags, Floats, Rows, top, unit

NEAR = 0.9
"""The cosine, with the collection's centre taken out, above which images are near-duplicates."""
LOOK_PAST = 2_000
BLOCK = 128


def top_apart(space: Space, scores: Floats, k: int, among: Flags, least: int) -> Rows:
    """The top k but for near-duplicates of better images, which return only to make up `least`."""
    ranked = top(scores, k + LOOK_PAST, among)
    kept: list[int] = []
    for start in range(0, len(ranked), BLOCK):
        block = ranked[start : start + BLOCK]
        seen, new = (unit(space.vectors[rows] - space.centre) for rows in (kept, block))
        is_twin, twins = (new @ seen.T).max(axis=1, initial=0) > NEAR, new @ new.T > NEAR
        for at, row in enumerate(block):
            if not is_twin[at]:
                kept.append(row)
                is_twin |= twins[at]
        if len(kept) >= k:
            break
    spare = ranked[~np.isin(ranked, kept)][: max(least - len(kept), 0)]
    return np.r_[kept[:k], spare].astype(np.intp)

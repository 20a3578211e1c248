"""How a profile moved from session to session."""

from dataclasses import dataclass
from datetime import datetime

import numpy as np

from beholder.core.vectors import Floats, Rows, top
from beholder.core.workflows.profiles import descriptions, personal
from beholder.core.workflows.profiles.descriptions import Words
from beholder.core.workflows.search.context import Context
from beholder.core.workflows.sessions.sessions import title
from beholder.db import marks

WORDS = 6


@dataclass(frozen=True)
class Sitting:
    session: str
    started: datetime
    before: int
    """The point in the log before the session's first mark for the profile."""
    after: int


@dataclass(frozen=True)
class Move:
    before: Words
    after: Words
    rose: dict[str, tuple[int, int]]
    """Images that were not marked by then, with their places before and after."""
    fell: dict[str, tuple[int, int]]


def steps(context: Context) -> list[Sitting]:
    """The sessions that marked for the profile, the latest first."""
    with context.home.reading() as db:
        spans = marks.spans(db, context.own_profile.id)
    return [
        Sitting(title(s.id, s.name), s.created_at.astimezone(), s.first - 1, s.last) for s in spans
    ]


def move(context: Context, step: Sitting, images: int) -> Move:
    """Both sides have today's attributes, so only the marks differ."""
    earlier, later = (
        Context(context.home, context.search, context.report, p) for p in (step.before, step.after)
    )
    old, new = (_places(personal.fitted(each).model.log_odds) for each in (earlier, later))
    unmarked = context.index.without(later.own_profile.marks)
    # By ratio, since a move near the top matters more than one deep in the list.
    rise = np.log((old + images) / (new + images))
    rose, fell = (
        {
            context.index.images[row]: (int(old[row]), int(new[row]))
            for row in top(change, images, unmarked & (change > 0))
        }
        for change in (rise, -rise)
    )
    return Move(
        descriptions.in_words(earlier, WORDS), descriptions.in_words(later, WORDS), rose, fell
    )


def _places(scores: Floats) -> Rows:
    return (-scores).argsort().argsort() + 1

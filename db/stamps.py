"""Stamps, which say which of a user's marks or attribute edits is the later one, in any home.

A stamp is the time in microseconds, raised above every stamp of that user which the home has seen:
a hybrid logical clock. So a correction comes after what it corrected, even if a clock is wrong.
"""

from datetime import UTC, datetime, timedelta

from sqlalchemy import select, update

from beholder.db import base
from beholder.db.database import Db
from beholder.db.models import Profile, User

EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
GAP = 1_000
"""Rows from before there were stamps can get slightly different ones in two homes. This is more."""


def of_time(time: datetime) -> int:
    return (time - EPOCH) // timedelta(microseconds=1)


def take(db: Db, profile_id: int, count: int = 1) -> range:
    """Gives new stamps for the profile's user."""
    owner = select(User.id, User.last_stamp).join(Profile).where(Profile.id == profile_id)
    user_id, last = db.connection().execute(owner).one()
    now = of_time(base.now())
    first = now if now > last else last + GAP
    observe(db, user_id, first + count - 1)
    return range(first, first + count)


def observe(db: Db, user_id: int, stamp: int) -> None:
    """Makes the user's next stamps higher than this one."""
    behind = update(User).where(User.id == user_id, User.last_stamp < stamp)
    db.connection().execute(behind.values(last_stamp=stamp))

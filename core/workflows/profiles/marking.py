"""Adding marks to the log."""

import itertools
from collections.abc import Sequence
from contextlib import suppress
from typing import Annotated, Literal, TypeAlias

from pydantic import BaseModel, ConfigDict, Field

from beholder.core.errors import BeholderError
from beholder.core.judgment import Judgment
from beholder.core.workflows.collections import collections
from beholder.core.workflows.home import Home
from beholder.core.workflows.profiles import profiles, references
from beholder.core.workflows.sessions import sessions
from beholder.db import marks, models
from beholder.db import profiles as profile_queries
from beholder.db import sessions as session_queries
from beholder.db.database import Db

Origin: TypeAlias = Literal["page", "audit", "review", "study"]
ImageHash = Annotated[str, Field(pattern="^[0-9a-f]{64}$")]
Milliseconds = Annotated[int, Field(ge=0, lt=2**31)]


class MarkEvent(BaseModel):
    """A mark as a browser sends it, perhaps more than once."""

    model_config = ConfigDict(frozen=True)

    id: Annotated[str, Field(pattern="^[ -~]{8,64}$")]
    profile: Annotated[str, Field(pattern="^[ -~]{1,64}$")]
    image: ImageHash
    judgment: Judgment | None
    origin: Origin = "page"
    round: Annotated[int, Field(ge=1, lt=2**31)] | None = None
    milliseconds: Milliseconds | None = None


def record(home: Home, events: Sequence[MarkEvent], only_for: str | None = None) -> list[str]:
    """Commits each event once. Gives the ids of those for no profile, or not that user's."""
    refused = []
    with home.writing() as db:
        for uid, own in itertools.groupby(events, lambda event: event.profile):
            profile = profile_queries.by_uid(db, uid)
            if profile and only_for in (None, profile.user.name):
                append(db, profile, list(own))
            else:
                refused += [event.id for event in own]
    return refused


def append(db: Db, profile: models.Profile, events: Sequence[MarkEvent]) -> list[MarkEvent]:
    """Gives those that the log did not have yet."""
    stored = marks.ids_by_event(db, (event.id for event in events))
    new = list({event.id: event for event in events if event.id not in stored}.values())
    if new:
        rounds = session_queries.existing_rounds(db, {e.round for e in new if e.round})
        links = {"profile_id": profile.id, "session_id": sessions.current_row(db, profile.user).id}
        rows = [
            event.model_dump(include={"image", "judgment", "milliseconds", "origin"})
            | {"event": event.id, "round_id": event.round if event.round in rounds else None}
            for event in new
        ]
        marks.append(db, [row | links for row in rows])
    return new


def put(
    home: Home,
    user: str,
    concept: str,
    wanted: dict[str, Judgment],
    origin: str,
    collection_id: int | None = None,
) -> int:
    """Makes these marks the profile's. Gives the number that this changed."""
    with home.writing() as db:
        profile = profiles.profile_row(db, user, concept)
        standing = profiles.standing(marks.history(db, profile.id))
        changed = [
            {"image": i, "judgment": j} for i, j in wanted.items() if standing.get(i) is not j
        ]
        if changed:
            session = sessions.current_row(db, profile.user)
            shared = {
                "profile_id": profile.id,
                "session_id": session.id,
                "origin": origin,
                "collection_id": collection_id,
            }
            marks.append(db, [row | shared for row in changed])
    # Now, as the collection may change before the profile is next used.
    if changed and collection_id and (marked := profiles.find(home, user, concept)):
        with suppress(BeholderError, OSError):  # The marks are stored, and can wait until then.
            references.pin(marked, collections.with_id(home, collection_id))
    return len(changed)

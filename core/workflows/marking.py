"""Adding marks to the log."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Literal, TypeAlias

from pydantic import BaseModel, ConfigDict, Field

from core.judgment import Judgment
from core.tables.marks import read_marks
from core.tables.matching import Files
from core.workflows import collections, profiles, sessions
from core.workflows.home import writing
from db import marks, models
from db import profiles as profile_queries
from db.database import Db

Origin: TypeAlias = Literal["page", "audit", "review", "study"]


class MarkEvent(BaseModel):
    """A mark as a browser sends it, perhaps more than once."""

    model_config = ConfigDict(frozen=True)

    id: Annotated[str, Field(min_length=8, max_length=64)]
    profile: Annotated[str, Field(max_length=64)]
    image: Annotated[str, Field(pattern="^[0-9a-f]{64}$")]
    judgment: Judgment | None
    origin: Origin = "page"
    round: Annotated[int, Field(ge=1, lt=2**31)] | None = None
    milliseconds: Annotated[int, Field(ge=0, lt=2**31)] | None = None


@dataclass(frozen=True)
class Imported:
    images: int
    changed: int
    contradicted: int
    """Images that the table marks in more than one way. The last row stands."""


def record(events: Sequence[MarkEvent], only_for: str | None = None) -> list[str]:
    """Commits each event once. Gives the ids of those for no profile, or not that user's."""
    refused = []
    with writing() as db:
        for event in events:
            profile = profile_queries.by_uid(db, event.profile)
            if profile and only_for in (None, profile.user.name):
                append(db, profile, event)
            else:
                refused.append(event.id)
    return refused


def append(db: Db, profile: models.Profile, event: MarkEvent) -> bool:
    """False if the log already has the event."""
    if marks.is_stored(db, event.id):
        return False
    shown = db.get(models.Round, event.round) if event.round else None
    row = event.model_dump(include={"image", "judgment", "milliseconds", "origin"})
    session = sessions.current_row(db, profile.user)
    links = {"profile_id": profile.id, "session_id": session.id, "round_id": shown and shown.id}
    marks.append(db, [row | links | {"event": event.id}])
    return True


def import_table(collection: str, concept: str, table: Path, user: str) -> Imported:
    """Whole or not at all. A mark that already stands is not added again."""
    images = collections.images_by_path(collections.named(collection))
    read = read_marks(table, Files(images), concept=concept, user=user)
    rows = [(images[path], judgment) for path, judgment in read]
    wanted = dict(rows)
    contradicted = {image for image, judgment in rows if wanted[image] is not judgment}
    return Imported(len(wanted), put(user, concept, wanted, "table"), len(contradicted))


def put(user: str, concept: str, wanted: dict[str, Judgment], origin: str) -> int:
    """Gives the number of marks that this changed."""
    with writing() as db:
        profile = profiles.profile_row(db, user, concept)
        standing = profiles.standing(marks.history(db, profile.id))
        changed = [
            {"image": i, "judgment": j} for i, j in wanted.items() if standing.get(i) is not j
        ]
        if changed:
            session = sessions.current_row(db, profile.user)
            shared = {"profile_id": profile.id, "session_id": session.id, "origin": origin}
            marks.append(db, [row | shared for row in changed])
    return len(changed)

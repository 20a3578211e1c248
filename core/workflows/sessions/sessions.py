"""Sittings: they open when a user starts, and close when saved or left."""

from dataclasses import dataclass
from datetime import date, datetime, time, timedelta

from beholder.core import limits, names
from beholder.core.workflows.home import Home
from beholder.db import base, marks, models
from beholder.db import sessions as queries
from beholder.db.database import Db, Record

IDLE = timedelta(hours=3)
"""After so long without a search or a mark, the next one starts a new session."""


@dataclass(frozen=True)
class Session:
    id: int
    user: str
    name: str
    notes: str
    started: datetime
    is_open: bool

    @property
    def title(self) -> str:
        return title(self.id, self.name)


@dataclass(frozen=True)
class Filter:
    user: str | None = None
    concept: str | None = None
    first_day: date | None = None
    last_day: date | None = None


def title(session_id: int, name: str) -> str:
    return name or f"Session {session_id}"


def is_open(row: models.Session | Record) -> bool:
    return row.closing_point is None and base.now() - row.active_at < IDLE


def current_row(db: Db, user: models.User) -> models.Session:
    row = queries.unclosed(db, user.key)
    if row is None or not is_open(row):
        _close(db, row)
        row = queries.add(db, user)
    row.active_at = base.now()
    return row


def current(home: Home, user: str) -> Session | None:
    with home.reading() as db:
        row = queries.unclosed(db, names.key(user))
        return _session(row, row.user.name) if row and is_open(row) else None


def matching(home: Home, chosen: Filter) -> list[Session]:
    """The newest first. Days are the machine's own."""

    def midnight(day: date | None, later: int) -> datetime | None:
        return datetime.combine(day + timedelta(later), time()).astimezone() if day else None

    with home.reading() as db:
        rows = queries.matching(
            db,
            chosen.user and names.key(chosen.user),
            chosen.concept and names.key(chosen.concept),
            midnight(chosen.first_day, 0),
            midnight(chosen.last_day, 1),
        )
        return [_session(row, row.user) for row in rows]


def concept_names(home: Home, user: str | None) -> list[str]:
    with home.reading() as db:
        return queries.concept_names(db, user and names.key(user))


def marks_made(home: Home, sessions: list[Session]) -> dict[int, dict[str, int]]:
    """For each session, how many images were marked for each concept."""
    made: dict[int, dict[str, int]] = {session.id: {} for session in sessions}
    with home.reading() as db:
        for session_id, concept, count in marks.counts(db, made):
            made[session_id][concept] = made[session_id].get(concept, 0) + count
    return made


def save(home: Home, session_id: int, name: str, notes: str) -> None:
    """Names and closes the session. Its marks were stored when they were made."""
    name = names.tidy(name, "session's name", limits.NAME_CHARACTERS) if name.strip() else ""
    with home.writing() as db:
        row = queries.require(db, session_id)
        row.name, row.notes = name, notes.strip()
        _close(db, row)


def resume(home: Home, session_id: int) -> None:
    """Opens the session again, and closes the one that its user had open."""
    with home.writing() as db:
        row = queries.require(db, session_id)
        _close(db, queries.unclosed(db, row.user.key))
        row.closing_point, row.active_at = None, base.now()


def delete(home: Home, session_id: int, with_marks: bool) -> None:
    """Erases its rankings, name and notes. Its marks stay in the profiles, unless `with_marks`."""
    with home.writing() as db:
        if with_marks:
            marks.erase(db, session_id)
        queries.remove(db, session_id)


def _close(db: Db, row: models.Session | None) -> None:
    if row and row.closing_point is None:
        row.closing_point = marks.log_point(db)


def _session(row: models.Session | Record, user: str) -> Session:
    started = row.created_at.astimezone()
    return Session(row.id, user, row.name, row.notes, started, is_open(row))

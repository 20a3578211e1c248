"""Queries on the log of marks."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

from sqlalchemy import delete, func, insert, select, update
from sqlalchemy.orm import aliased

from beholder.db import stamps
from beholder.db.database import Db, Record
from beholder.db.lookup import chunks
from beholder.db.models import Mark, Profile, Round, Session, User


def log_point(db: Db) -> int:
    return db.scalar(select(func.max(Mark.id))) or 0


def history(db: Db, profile_id: int, until: int | None = None) -> Sequence[Record]:
    """A profile's rows, oldest first."""
    columns = (Mark.id, Mark.image, Mark.judgment, Mark.origin)
    chosen = select(*columns).filter_by(profile_id=profile_id)
    if until is not None:
        chosen = chosen.where(Mark.id <= until)
    return db.connection().execute(chosen.order_by(Mark.id)).all()


def originals(db: Db, profile_id: int) -> Iterator[Record]:
    """Gives a profile's rows, oldest first, as copies of them would be written."""
    original = func.coalesce(Mark.original_id, Mark.id).label("original_id")
    said = (Mark.image, Mark.judgment, Mark.origin, Mark.created_at, Mark.stamp, original)
    chosen = select(*said, Mark.reference_id).filter_by(profile_id=profile_id)
    yield from db.connection().execute(chosen.order_by(Mark.id))


def on_images(db: Db, profile_ids: set[int], images: set[str]) -> Sequence[Record]:
    """The profiles' rows, oldest first: those on these images, and perhaps others."""
    chosen = select(Mark.id, Mark.profile_id, Mark.image, Mark.judgment, Mark.round_id).where(
        Mark.profile_id.in_(profile_ids)
    )
    if len(images) < 1000:
        chosen = chosen.where(Mark.image.in_(images))
    return db.connection().execute(chosen.order_by(Mark.id)).all()


def events(db: Db) -> set[str]:
    return set(db.connection().scalars(select(Mark.event)))


def ids_by_event(db: Db, wanted: Iterable[str]) -> dict[str, int]:
    chosen = (select(Mark.event, Mark.id).where(Mark.event.in_(some)) for some in chunks(wanted))
    return {row.event: row.id for each in chosen for row in db.connection().execute(each)}


def owners(db: Db, ids: Iterable[int]) -> set[str]:
    names = select(User.name).distinct().join_from(Mark, Profile).join(User)
    return {name for some in chunks(ids) for name in db.scalars(names.where(Mark.id.in_(some)))}


def adopt(db: Db, ids: Iterable[int], **links: int | None) -> None:
    """Links those of the marks that have lost their session."""
    for some in chunks(ids):
        db.execute(update(Mark).where(Mark.id.in_(some), Mark.session_id.is_(None)).values(links))


def append(db: Db, rows: Sequence[dict[str, Any]]) -> None:
    """Adds rows to the log: copies that have their stamps, or new marks of one user."""
    if rows and "stamp" not in rows[0]:
        taken = stamps.take(db, rows[0]["profile_id"], len(rows))
        rows = [row | {"stamp": stamp} for row, stamp in zip(rows, taken, strict=True)]
    if rows:
        db.connection().execute(insert(Mark), rows)


def link_copies(db: Db, originals: Mapping[int, int]) -> None:
    """Says of each copy, by id, which mark it was copied from."""
    for some in chunks(originals):
        db.execute(update(Mark), [{"id": copy, "original_id": originals[copy]} for copy in some])


def counts(db: Db, session_ids: Iterable[int]) -> Sequence[Record]:
    """(session, concept's name, images marked), without the marks that the session took back."""
    rows: list[Record] = []
    for some in chunks(session_ids):
        last = select(func.max(Mark.id)).where(Mark.session_id.in_(some))
        standing = Mark.id.in_(last.group_by(Mark.session_id, Mark.profile_id, Mark.image))
        counted = select(Mark.session_id, Profile.name, func.count()).join(Profile)
        chosen = counted.where(standing, Mark.judgment.is_not(None))
        rows += db.execute(chosen.group_by(Mark.session_id, Profile.id).order_by(Profile.id))
    return rows


def spans(db: Db, profile_id: int) -> Sequence[Record]:
    """Each session's `id`, `name`, `created_at`, and `first` and `last` mark for the profile."""
    ends = (func.min(Mark.id).label("first"), func.max(Mark.id).label("last"))
    chosen = select(Session.id, Session.name, Session.created_at, *ends).join_from(Session, Mark)
    own = chosen.where(Mark.profile_id == profile_id).group_by(Session.id)
    return db.execute(own.order_by(ends[1].desc())).all()


def log(db: Db, profile_ids: Iterable[int]) -> list[Record]:
    """Gives the profiles' whole rows, oldest first.

    `marked_in` is the collection in which the mark, or its original, was made, if that is known.
    """
    first = aliased(Mark)
    marked_in = func.coalesce(first.collection_id, Round.collection_id).label("marked_in")
    chosen = (
        select(Mark.__table__, marked_in)
        .join_from(Mark, first, first.id == func.coalesce(Mark.original_id, Mark.id))
        .outerjoin(Round, Round.id == first.round_id)
    )
    parts = (chosen.where(Mark.profile_id.in_(some)) for some in chunks(profile_ids))
    return sorted((row for part in parts for row in db.execute(part)), key=lambda row: row.id)


def erase(db: Db, session_id: int) -> None:
    db.execute(delete(Mark).filter_by(session_id=session_id))

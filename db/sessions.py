"""Queries on sessions and their rounds."""

from collections.abc import Iterable, Mapping, Sequence
from datetime import datetime
from typing import Any

from sqlalchemy import Select, delete, func, select

from beholder.db.database import Db, Record
from beholder.db.lookup import chunks
from beholder.db.models import Mark, Profile, ProfileName, Ranking, Round, Session, Suggestion, User

RECENT = 50


def unclosed(db: Db, user_key: str) -> Session | None:
    own = select(Session).join(User).where(User.key == user_key)
    return db.scalar(own.where(Session.closing_point.is_(None)))


def add(db: Db, user: User) -> Session:
    db.add(row := Session(user=user))
    db.flush()
    return row


def require(db: Db, session_id: int) -> Session:
    return db.get_one(Session, session_id)


def matching(
    db: Db,
    user_key: str | None,
    concept_key: str | None,
    since: datetime | None,
    before: datetime | None,
) -> Sequence[Record]:
    """The newest first, each with its `user`'s name."""
    everyones = select(Session.__table__, User.name.label("user")).join_from(Session, User)
    chosen = everyones.where(~User.is_participant).order_by(Session.created_at.desc())
    if user_key is not None:
        chosen = chosen.where(User.key == user_key)
    if concept_key is not None:
        profiles = _named(concept_key)
        searched = select(Round.session_id).where(Round.profile_id.in_(profiles))
        marked = select(Mark.session_id).where(Mark.profile_id.in_(profiles))
        chosen = chosen.where(Session.id.in_(searched) | Session.id.in_(marked))
    if since is not None:
        chosen = chosen.where(Session.active_at >= since)
    if before is not None:
        chosen = chosen.where(Session.created_at < before)
    return db.connection().execute(chosen).all()


def concept_names(db: Db, user_key: str | None) -> list[str]:
    whose = ~User.is_participant if user_key is None else User.key == user_key
    standing = select(Profile.name).join(User).where(whose, Profile.merged_into_id.is_(None))
    return list(db.scalars(standing.distinct().order_by(Profile.name)))


def profiles_named(db: Db, concept_key: str) -> Sequence[int]:
    return db.scalars(_named(concept_key)).all()


def rounds(db: Db, session_ids: Iterable[int]) -> Sequence[Round]:
    parts = (select(Round).where(Round.session_id.in_(some)) for some in chunks(session_ids))
    return sorted((row for part in parts for row in db.scalars(part)), key=lambda row: row.id)


def require_round(db: Db, round_id: int) -> Round:
    return db.get_one(Round, round_id)


def add_round(db: Db, **values: object) -> int:
    db.add(row := Round(**values))
    db.flush()
    return row.id


def add_rankings(db: Db, round_id: int, rankings: Iterable[Mapping[str, Any]]) -> Round:
    row = require_round(db, round_id)
    row.rankings.extend(Ranking(**values) for values in rankings)
    db.flush()
    return row


def existing_rounds(db: Db, ids: set[int]) -> set[int]:
    return set(db.scalars(select(Round.id).where(Round.id.in_(ids))))


def last_rounds(db: Db, kinds: Iterable[str], most: int | None, **ids: int) -> Sequence[Round]:
    """The newest first, of those whose columns have these `ids`."""
    chosen = select(Round).filter_by(**ids).where(Round.kind.in_(list(kinds)))
    return db.scalars(chosen.order_by(Round.id.desc()).limit(most)).all()


def unmarked_since(db: Db, **values: object) -> Sequence[Round]:
    """The latest rounds that have these values, and came after their profile's last mark."""
    last = select(func.coalesce(func.max(Mark.id), 0)).filter_by(profile_id=values["profile_id"])
    chosen = select(Round).filter_by(**values)
    since = chosen.where(Round.log_point >= last.scalar_subquery())
    return db.scalars(since.order_by(Round.id.desc()).limit(RECENT)).all()


def last_suggestion(db: Db, profile_id: int, query: str) -> Suggestion | None:
    """The last reply that steered a search for the profile in these words."""
    used = select(Suggestion).join(Ranking).join(Round).where(Suggestion.reply.is_not(None))
    own = used.where(Round.profile_id == profile_id, Round.query == query, Ranking.uses_profile)
    return db.scalar(own.order_by(Ranking.id.desc()).limit(1))


def remove(db: Db, session_id: int) -> None:
    db.execute(delete(Session).filter_by(id=session_id))


def remove_round(db: Db, round_id: int) -> None:
    db.execute(delete(Round).filter_by(id=round_id))


def audited(db: Db, profile_id: int, until: int | None) -> set[str]:
    """The images that the profile's audits had drawn by a point in the log."""
    drawn = select(Ranking.images).join(Round).filter_by(profile_id=profile_id, kind="audit")
    if until is not None:
        drawn = drawn.where(Round.log_point <= until)
    return {image for images in db.scalars(drawn) for image in images}


def _named(concept_key: str) -> Select[int]:
    """Every user's profile that goes by this name, and all that merges have led into it."""
    named = select(ProfileName.profile_id.label("id")).filter_by(key=concept_key)
    found = named.cte(recursive=True)
    found = found.union(select(Profile.id).join(found, Profile.merged_into_id == found.c.id))
    return select(found.c.id)

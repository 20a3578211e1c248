"""Queries on users, their profiles, and the attributes that steer them."""

from collections.abc import Sequence

from sqlalchemy import delete, exists, select, update

from beholder.db.database import Db
from beholder.db.models import AttributeEdit, Mark, Profile, ProfileName, Suggestion, User


def user(db: Db, key: str) -> User | None:
    return db.scalar(select(User).filter_by(key=key))


def user_names(db: Db) -> list[str]:
    return list(db.scalars(select(User.name).where(~User.is_participant).order_by(User.key)))


def named(db: Db, user_key: str, key: str) -> Profile | None:
    names = select(ProfileName.profile_id).join(User).where(User.key == user_key)
    found = names.where(ProfileName.key == key).scalar_subquery()
    return db.scalar(select(Profile).where(Profile.id == found))


def by_uid(db: Db, uid: str) -> Profile | None:
    """The profile, or the one that it was merged into."""
    profile = db.scalar(select(Profile).filter_by(uid=uid))
    while profile and profile.merged_into_id:
        profile = db.get(Profile, profile.merged_into_id)
    return profile


def of_users(db: Db, user_key: str | None) -> Sequence[Profile]:
    """Gives one user's profiles, or those of all but participants. Merged ones are included."""
    whose = ~User.is_participant if user_key is None else User.key == user_key
    return db.scalars(select(Profile).join(User).where(whose).order_by(Profile.id)).all()


def taught(db: Db, user_key: str) -> Sequence[Profile]:
    """A user's profiles that have marks or attributes, the newest first."""
    has_marks = exists().where(Mark.profile_id == Profile.id)
    has_edits = exists().where(AttributeEdit.profile_id == Profile.id)
    own = select(Profile).join(User).where(User.key == user_key, Profile.merged_into_id.is_(None))
    return db.scalars(own.where(has_marks | has_edits).order_by(Profile.id.desc())).all()


def sharing(db: Db, keys: Sequence[str], but_user_key: str) -> Sequence[Profile]:
    """Other users' profiles that go by one of these names and have marks, the newest first."""
    named = select(ProfileName.profile_id).where(ProfileName.key.in_(keys))
    others = select(Profile).join(User).where(User.key != but_user_key, Profile.id.in_(named))
    marked = others.where(~User.is_participant, exists().where(Mark.profile_id == Profile.id))
    return db.scalars(marked.order_by(Profile.id.desc())).all()


def name_keys(db: Db, profile_id: int) -> Sequence[str]:
    return db.scalars(select(ProfileName.key).filter_by(profile_id=profile_id)).all()


def move_names(db: Db, source_id: int, target_id: int) -> None:
    db.execute(update(ProfileName).filter_by(profile_id=source_id).values(profile_id=target_id))


def remove(db: Db, profile_id: int) -> None:
    db.execute(delete(Profile).filter_by(id=profile_id))


def edits(db: Db, profile_id: int) -> Sequence[AttributeEdit]:
    chosen = select(AttributeEdit).filter_by(profile_id=profile_id)
    return db.scalars(chosen.order_by(AttributeEdit.id)).all()


def answered(db: Db, key: str) -> Suggestion | None:
    chosen = select(Suggestion).where(Suggestion.key == key, Suggestion.reply.is_not(None))
    return db.scalar(chosen.order_by(Suggestion.id).limit(1))

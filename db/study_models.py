"""The tables of studies, and of who may get in."""

import secrets
from datetime import datetime
from typing import Any

from sqlalchemy import UniqueConstraint
from sqlalchemy.orm import Mapped, mapped_column, relationship

from beholder.db.base import Base, Numbered, now, part_of
from beholder.db.models import User


def secret() -> str:
    return secrets.token_hex(32)


class Study(Numbered):
    __tablename__ = "studies"

    key: Mapped[str] = mapped_column(unique=True)
    state: Mapped[str]
    design: Mapped[dict[str, Any]]
    collection_id: Mapped[int] = part_of("collections")
    attributes: Mapped[dict[str, Any]] = mapped_column(default=dict)
    """By concept, as they were at the launch."""
    snapshot: Mapped[str | None]
    """What it ranks and shows, as it was at the launch."""
    settings: Mapped[dict[str, Any]] = mapped_column(default=dict, server_default="{}")
    """The learner's, as they were at the launch."""
    token: Mapped[str] = mapped_column(unique=True, default=secret)
    invited: Mapped[int] = mapped_column(default=0)
    withdrawn: Mapped[int] = mapped_column(default=0)


class Participant(Numbered):
    """Goes, with all that they did, when their user does."""

    __tablename__ = "participants"

    study_id: Mapped[int] = part_of("studies")
    user_id: Mapped[int] = part_of("users")
    token: Mapped[str] = mapped_column(unique=True, default=secret)
    pseudonym: Mapped[str]
    outside_id: Mapped[str | None]
    consented_at: Mapped[datetime | None]
    active_at: Mapped[datetime] = mapped_column(default=now)
    orders: Mapped[dict[str, Any]] = mapped_column(default=dict)

    study: Mapped[Study] = relationship(lazy="joined")
    user: Mapped[User] = relationship(lazy="joined")
    visits: Mapped[list["Visit"]] = relationship(
        lazy="selectin", order_by="Visit.id", viewonly=True
    )
    exclusions: Mapped[list["Exclusion"]] = relationship(
        lazy="selectin", order_by="Exclusion.id", viewonly=True
    )


class Exclusion(Numbered):
    """Append-only: the last row stands."""

    __tablename__ = "exclusions"

    participant_id: Mapped[int] = part_of("participants")
    excluded: Mapped[bool]
    reason: Mapped[str]


class Visit(Numbered):
    """One of a study's sessions, which a participant may spread over any number of sittings."""

    __tablename__ = "visits"

    participant_id: Mapped[int] = part_of("participants")
    number: Mapped[int]
    finished_at: Mapped[datetime | None]
    answers: Mapped[dict[str, Any]] = mapped_column(default=dict)


class Task(Base):
    __tablename__ = "tasks"
    __table_args__ = (UniqueConstraint("visit_id", "position"),)

    id: Mapped[int] = mapped_column(primary_key=True)
    visit_id: Mapped[int] = part_of("visits")
    position: Mapped[int]
    round_id: Mapped[int] = part_of("rounds")
    screens: Mapped[int]
    screens_done: Mapped[int] = mapped_column(default=0)


class Item(Base):
    """An image on a participant's screen. Their browser knows it by its token alone."""

    __tablename__ = "items"

    id: Mapped[int] = mapped_column(primary_key=True)
    token: Mapped[str] = mapped_column(unique=True, default=secret)
    task_id: Mapped[int] = part_of("tasks")
    screen: Mapped[int]
    purpose: Mapped[str]
    image: Mapped[str | None]
    expected: Mapped[str | None]
    judgment: Mapped[str | None]
    milliseconds: Mapped[int | None]

    task: Mapped[Task] = relationship(lazy="joined")


class Invitation(Numbered):
    """Lets a labeller in as one user."""

    __tablename__ = "invitations"

    user_id: Mapped[int] = part_of("users")
    token: Mapped[str] = mapped_column(unique=True, default=secret)

    user: Mapped[User] = relationship(lazy="joined")

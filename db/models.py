"""The tables of users, their profiles, sessions and marks."""

from datetime import datetime
from typing import Any

from sqlalchemy import BigInteger
from sqlalchemy.orm import Mapped, mapped_column, relationship

from beholder.db.base import Base, Numbered, link_to, now, part_of, random_id
from beholder.db.collection_models import Collection


class User(Numbered):
    __tablename__ = "users"

    name: Mapped[str]
    key: Mapped[str] = mapped_column(unique=True)
    is_participant: Mapped[bool] = mapped_column(default=False)
    """Seen only through their study: in no list of users, group, session or export."""
    last_stamp: Mapped[int] = mapped_column(BigInteger, server_default="0")
    """The highest of their stamps that this home has seen. db/stamps.py explains them."""


class Profile(Numbered):
    __tablename__ = "profiles"

    uid: Mapped[str] = mapped_column(unique=True, default=random_id)
    user_id: Mapped[int] = part_of("users")
    name: Mapped[str]
    query: Mapped[str]
    example: Mapped[str | None]
    """The image that it began with, in the place of words."""
    uses_group: Mapped[bool] = mapped_column(default=False)
    threshold: Mapped[float] = mapped_column(default=0.5, server_default="0.5")
    """The probability from which its labels call an image relevant."""
    merged_into_id: Mapped[int | None] = part_of("profiles")

    user: Mapped[User] = relationship(lazy="joined")


class ProfileName(Base):
    """Every name that a profile has had leads to it."""

    __tablename__ = "profile_names"

    user_id: Mapped[int] = part_of("users", primary_key=True)
    key: Mapped[str] = mapped_column(primary_key=True)
    profile_id: Mapped[int] = part_of("profiles")


class Reference(Numbered):
    """A sample of a collection, from when a profile was first marked in it."""

    __tablename__ = "profile_references"

    profile_id: Mapped[int] = part_of("profiles")
    collection_id: Mapped[int] = part_of("collections")
    revision: Mapped[int]
    images: Mapped[int]
    models: Mapped[list[str]]
    """Like `revision` and the number of `images`, the collection's at that time."""
    snapshot: Mapped[str]


class AttributeEdit(Numbered):
    __tablename__ = "attribute_edits"

    profile_id: Mapped[int] = part_of("profiles")
    text: Mapped[str]
    positive: Mapped[bool]
    weight: Mapped[float]
    rationale: Mapped[str]
    stamp: Mapped[int] = mapped_column(BigInteger, server_default="0")


class Suggestion(Numbered):
    __tablename__ = "suggestions"

    key: Mapped[str] = mapped_column(index=True)
    profile_id: Mapped[int | None] = part_of("profiles")
    model: Mapped[str]
    instructions: Mapped[str]
    question: Mapped[str]
    reply: Mapped[str | None]
    error: Mapped[str | None]


class Session(Numbered):
    __tablename__ = "sessions"

    user_id: Mapped[int] = part_of("users")
    name: Mapped[str] = mapped_column(default="")
    notes: Mapped[str] = mapped_column(default="")
    active_at: Mapped[datetime] = mapped_column(default=now)
    closing_point: Mapped[int | None]
    """The last mark in the log when the session closed; None while it is open."""

    user: Mapped[User] = relationship(lazy="joined")


class Round(Numbered):
    """Rankings that were shown, and are judged, together."""

    __tablename__ = "rounds"

    session_id: Mapped[int] = part_of("sessions")
    profile_id: Mapped[int] = part_of("profiles")
    collection_id: Mapped[int] = part_of("collections")
    kind: Mapped[str]
    query: Mapped[str]
    log_point: Mapped[int]
    """The last mark that its profile was built from."""
    passed_over: Mapped[list[str]]

    session: Mapped[Session] = relationship(lazy="joined")
    profile: Mapped[Profile] = relationship(lazy="joined")
    collection: Mapped[Collection] = relationship(lazy="joined")
    rankings: Mapped[list["Ranking"]] = relationship(
        lazy="selectin", order_by="Ranking.id", passive_deletes="all"
    )


class Ranking(Numbered):
    __tablename__ = "rankings"

    round_id: Mapped[int] = part_of("rounds")
    stage: Mapped[int]
    uses_profile: Mapped[bool]
    models: Mapped[list[str]]
    settings: Mapped[dict[str, Any]]
    attributes: Mapped[list[dict[str, Any]]]
    suggestion_id: Mapped[int | None] = link_to("suggestions")
    sae: Mapped[str | None]
    images: Mapped[list[str]]
    scores: Mapped[list[float]]


class Mark(Numbered):
    """Append-only: the last row for a profile and image stands."""

    __tablename__ = "marks"

    event: Mapped[str] = mapped_column(unique=True, default=random_id)
    """Chosen by whoever made the mark, so that sending it again adds nothing."""
    profile_id: Mapped[int] = part_of("profiles")
    image: Mapped[str]
    judgment: Mapped[str | None]
    """None takes the mark back."""
    origin: Mapped[str]
    milliseconds: Mapped[int | None]
    session_id: Mapped[int | None] = link_to("sessions")
    round_id: Mapped[int | None] = link_to("rounds")
    original_id: Mapped[int | None] = part_of("marks")
    """The mark that a merge copied."""
    stamp: Mapped[int] = mapped_column(BigInteger, server_default="0")
    """Decides between two marks when concepts or homes are merged."""
    collection_id: Mapped[int | None]
    """Where a mark without a round was made, if that is known."""
    reference_id: Mapped[int | None]
    """Filled in once, when the mark is first fitted."""

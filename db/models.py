"""The tables. docs/storage.md explains them; migrations/ creates them."""

import uuid
from datetime import UTC, datetime
from typing import Any, ClassVar

from sqlalchemy import JSON, BigInteger, DateTime, Dialect, ForeignKey, MetaData, TypeDecorator
from sqlalchemy.orm import DeclarativeBase, Mapped, mapped_column, relationship


def now() -> datetime:
    return datetime.now(UTC)


def random_id() -> str:
    return uuid.uuid4().hex


class Instant(TypeDecorator[datetime]):
    """A time in UTC. SQLite would drop the zone."""

    impl = DateTime
    cache_ok = True

    def process_bind_param(self, value: datetime | None, dialect: Dialect) -> datetime | None:
        return value and value.astimezone(UTC).replace(tzinfo=None)

    def process_result_value(self, value: datetime | None, dialect: Dialect) -> datetime | None:
        return value and value.replace(tzinfo=UTC)


class Base(DeclarativeBase):
    metadata = MetaData(
        naming_convention={
            "ix": "ix_%(table_name)s_%(column_0_name)s",
            "uq": "uq_%(table_name)s_%(column_0_name)s",
            "fk": "fk_%(table_name)s_%(column_0_name)s",
            "pk": "pk_%(table_name)s",
        }
    )
    type_annotation_map: ClassVar = {
        datetime: Instant,
        list[str]: JSON,
        list[float]: JSON,
        list[dict[str, Any]]: JSON,
        dict[str, Any]: JSON,
    }


class Numbered(Base):
    """An id is never used twice, so a link or a point in a log keeps its meaning."""

    __abstract__ = True
    __table_args__: Any = {"sqlite_autoincrement": True}  # noqa: RUF012

    id: Mapped[int] = mapped_column(primary_key=True, sort_order=-1)
    created_at: Mapped[datetime] = mapped_column(default=now)


def part_of(table: str, primary_key: bool = False) -> Any:
    key = ForeignKey(f"{table}.id", ondelete="CASCADE")
    return mapped_column(key, primary_key=primary_key, index=not primary_key)


def link_to(table: str) -> Any:
    return mapped_column(ForeignKey(f"{table}.id", ondelete="SET NULL"), index=True)


class User(Numbered):
    __tablename__ = "users"

    name: Mapped[str]
    key: Mapped[str] = mapped_column(unique=True)
    is_participant: Mapped[bool] = mapped_column(default=False)
    """Seen only through their study: in no list of users, group, session or export."""


class Collection(Numbered):
    __tablename__ = "collections"

    name: Mapped[str]
    key: Mapped[str | None] = mapped_column(unique=True)
    """None once removed. The row stays, so that past sessions can name their images."""
    folder: Mapped[str]
    models: Mapped[list[str]]
    subset: Mapped[int | None]
    tags_file: Mapped[str | None]
    tags: Mapped[list[str]] = mapped_column(default=list)
    sample: Mapped[str | None]
    pending: Mapped[bool] = mapped_column(default=True)
    revision: Mapped[int] = mapped_column(default=0)
    images: Mapped[int] = mapped_column(default=0)


class File(Base):
    __tablename__ = "files"

    collection_id: Mapped[int] = part_of("collections", primary_key=True)
    path: Mapped[str] = mapped_column(primary_key=True)
    image: Mapped[str | None] = mapped_column(index=True)
    size: Mapped[int] = mapped_column(BigInteger)
    modified: Mapped[int] = mapped_column(BigInteger)
    problem: Mapped[str | None]
    present: Mapped[bool]
    """False once the file has left the folder. Marks may still name it."""


class Fact(Base):
    __tablename__ = "facts"

    collection_id: Mapped[int] = part_of("collections", primary_key=True)
    path: Mapped[str] = mapped_column(primary_key=True)
    flags: Mapped[str]
    """For each of the collection's `tags`: 1, 0, or ? for unknown."""
    classes: Mapped[dict[str, Any]]
    captions: Mapped[list[str]]


class Profile(Numbered):
    __tablename__ = "profiles"

    uid: Mapped[str] = mapped_column(unique=True, default=random_id)
    user_id: Mapped[int] = part_of("users")
    name: Mapped[str]
    query: Mapped[str]
    example: Mapped[str | None]
    """The image that it began with, in the place of words."""
    uses_group: Mapped[bool] = mapped_column(default=False)
    merged_into_id: Mapped[int | None] = part_of("profiles")

    user: Mapped[User] = relationship(lazy="joined")


class ProfileName(Base):
    """Every name that a profile has had leads to it."""

    __tablename__ = "profile_names"

    user_id: Mapped[int] = part_of("users", primary_key=True)
    key: Mapped[str] = mapped_column(primary_key=True)
    profile_id: Mapped[int] = part_of("profiles")


class AttributeEdit(Numbered):
    __tablename__ = "attribute_edits"

    profile_id: Mapped[int] = part_of("profiles")
    text: Mapped[str]
    positive: Mapped[bool]
    weight: Mapped[float]
    rationale: Mapped[str]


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

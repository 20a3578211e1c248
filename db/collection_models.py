"""The tables of collections and their files."""

from typing import Any

from sqlalchemy import BigInteger
from sqlalchemy.orm import Mapped, mapped_column

from beholder.db.base import Base, Numbered, part_of, random_id


class Collection(Numbered):
    __tablename__ = "collections"

    uid: Mapped[str] = mapped_column(default=random_id, server_default="")
    """Names its own files in the cache."""
    name: Mapped[str]
    key: Mapped[str | None] = mapped_column(unique=True)
    """None once removed. The row stays, so that past sessions can name their images."""
    folder: Mapped[str]
    models: Mapped[list[str]]
    """Each encoder's name if it is built in, or else its spec as JSON."""
    subset: Mapped[int | None]
    tags_file: Mapped[str | None]
    tags: Mapped[list[str]] = mapped_column(default=list)
    sample: Mapped[str | None]
    pending: Mapped[bool] = mapped_column(default=True)
    indexing_run: Mapped[str | None]
    """Only this run may change it. None once indexing has finished or was stopped."""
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


class Fingerprint(Base):
    """What tells an image's file after a change of its metadata."""

    __tablename__ = "fingerprints"

    image: Mapped[str] = mapped_column(primary_key=True)
    fingerprint: Mapped[str] = mapped_column(index=True)


class Fact(Base):
    __tablename__ = "facts"

    collection_id: Mapped[int] = part_of("collections", primary_key=True)
    path: Mapped[str] = mapped_column(primary_key=True)
    flags: Mapped[str]
    """For each of the collection's `tags`: 1, 0, or ? for unknown."""
    classes: Mapped[dict[str, Any]]
    captions: Mapped[list[str]]

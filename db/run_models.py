"""The Analyzer's tables."""

from typing import Any

from sqlalchemy.orm import Mapped, mapped_column, relationship

from beholder.db.base import Base, Numbered, part_of
from beholder.db.collection_models import Collection
from beholder.db.models import Profile


class Run(Numbered):
    __tablename__ = "runs"
    collection_id: Mapped[int] = part_of("collections")
    name: Mapped[str]
    digest: Mapped[str]
    """Of its results, so that the same table twice is one run."""
    profile_id: Mapped[int | None] = part_of("profiles")
    unmatched: Mapped[list[dict[str, Any]]]
    collection: Mapped[Collection] = relationship(lazy="joined")
    profile: Mapped[Profile | None] = relationship(lazy="joined")


class Result(Base):
    __tablename__ = "results"
    run_id: Mapped[int] = part_of("runs", primary_key=True)
    position: Mapped[int] = mapped_column(primary_key=True)
    file: Mapped[str]
    image: Mapped[str]
    other_file: Mapped[str | None]
    other_image: Mapped[str | None]
    label: Mapped[str | None]
    prediction: Mapped[str | None]
    correct: Mapped[bool]


class Estimate(Numbered):
    """A tag from a profile, or for the share of the images that are most like a phrase."""

    __tablename__ = "estimates"
    collection_id: Mapped[int] = part_of("collections")
    name: Mapped[str]
    share: Mapped[float | None]
    profile_id: Mapped[int | None] = part_of("profiles")
    profile: Mapped[Profile | None] = relationship(lazy="joined")


class Selection(Base):
    __tablename__ = "selections"
    collection_id: Mapped[int] = part_of("collections", primary_key=True)
    name: Mapped[str] = mapped_column(primary_key=True)
    groups: Mapped[dict[str, Any]]


class Ontology(Base):
    __tablename__ = "ontologies"
    collection_id: Mapped[int] = part_of("collections", primary_key=True)
    turtle: Mapped[str]

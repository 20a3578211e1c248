"""Queries on collections, their files, and what is known about them."""

import itertools
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from sqlalchemy import delete, func, insert, select, update

from db.database import Db, Record
from db.models import Collection, Fact, File
from db.study_models import Study

CHUNK = 10_000


def named(db: Db, key: str) -> Collection | None:
    return db.scalar(select(Collection).filter_by(key=key))


def every(db: Db) -> Sequence[Collection]:
    return db.scalars(
        select(Collection).where(Collection.key.is_not(None)).order_by(Collection.id)
    ).all()


def launched_study(db: Db, collection_id: int) -> str | None:
    using = select(Study).filter_by(collection_id=collection_id)
    study = db.scalar(using.where(Study.state.in_(["open", "closed"])).limit(1))
    return study.design["name"] if study else None


def files(db: Db, collection_id: int) -> Sequence[Record]:
    """All rows, those of files that have gone too, by path."""
    return db.execute(
        select(File.__table__).filter_by(collection_id=collection_id).order_by("path")
    ).all()


def readable(db: Db, collection_id: int) -> dict[str, str]:
    """Each path's image, by path."""
    chosen = select(File.path, File.image).order_by(File.path)
    rows = db.execute(chosen.filter_by(collection_id=collection_id, present=True, problem=None))
    return {path: image for path, image in rows if image}


def size(db: Db, collection_id: int) -> int:
    total = select(func.sum(File.size)).filter_by(collection_id=collection_id, present=True)
    return db.scalar(total) or 0


def put_files(db: Db, collection_id: int, rows: Sequence[dict[str, Any]]) -> None:
    for paths in _chunks(row["path"] for row in rows):
        db.execute(delete(File).where(File.collection_id == collection_id, File.path.in_(paths)))
    if rows:
        whole = [row | {"collection_id": collection_id, "present": True} for row in rows]
        db.connection().execute(insert(File), whole)


def change_files(db: Db, collection_id: int, paths: Iterable[str], **values: object) -> None:
    for chunk in _chunks(paths):
        chosen = update(File).where(File.collection_id == collection_id, File.path.in_(chunk))
        db.execute(chosen.values(values))


def places(db: Db, images: Iterable[str]) -> Iterator[Record]:
    """Every file that holds or held one of the images, with its collection's folder."""
    query = select(File.image, File.collection_id, File.path, Collection.folder).join(Collection)
    for chunk in _chunks(images):
        found = query.where(File.image.in_(chunk))
        yield from db.execute(found.order_by(File.present.desc(), File.path))


def put_facts(db: Db, collection_id: int, tags: list[str], rows: Sequence[dict[str, Any]]) -> None:
    db.get_one(Collection, collection_id).tags = tags
    db.execute(delete(Fact).filter_by(collection_id=collection_id))
    if rows:
        db.connection().execute(insert(Fact).values(collection_id=collection_id), rows)


def facts(db: Db, collection_id: int, paths: Iterable[str]) -> Iterator[Fact]:
    for chunk in _chunks(paths):
        chosen = select(Fact).where(Fact.collection_id == collection_id, Fact.path.in_(chunk))
        yield from db.scalars(chosen)


def all_facts(db: Db, collection_id: int) -> Sequence[Record]:
    chosen = select(Fact.path, Fact.flags, Fact.classes).filter_by(collection_id=collection_id)
    return db.connection().execute(chosen).all()


def some_images(db: Db, collection_id: int, most: int) -> list[str]:
    chosen = select(File.image).filter_by(collection_id=collection_id, present=True, problem=None)
    return list(dict.fromkeys(filter(None, db.scalars(chosen.limit(most)))))


def _chunks(values: Iterable[str]) -> Iterator[list[str]]:
    """SQLite takes a limited number of parameters."""
    rest = iter(values)
    return iter(lambda: list(itertools.islice(rest, CHUNK)), [])

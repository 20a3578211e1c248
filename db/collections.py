"""Queries on collections, their files, and what is known about them."""

import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import lru_cache
from typing import Any

from sqlalchemy import Text, cast, delete, func, insert, select, update

from beholder.db.collection_models import Collection, Fact, File, Fingerprint
from beholder.db.database import Db, Record
from beholder.db.lookup import chunks
from beholder.db.models import Mark
from beholder.db.studies import LAUNCHED
from beholder.db.study_models import Study


def named(db: Db, key: str) -> Collection | None:
    return db.scalar(select(Collection).filter_by(key=key))


def every(db: Db) -> Sequence[Collection]:
    return db.scalars(
        select(Collection).where(Collection.key.is_not(None)).order_by(Collection.id)
    ).all()


def last_revision(db: Db) -> int:
    return db.scalar(select(func.max(Collection.revision))) or 0


def raise_revisions(db: Db, by: int = 1) -> None:
    """Every process then reads every collection's vectors anew."""
    db.execute(update(Collection).values(revision=Collection.revision + by))


def launched_study(db: Db, collection_id: int) -> str | None:
    using = select(Study).filter_by(collection_id=collection_id)
    study = db.scalar(using.where(Study.state.in_(LAUNCHED)).limit(1))
    return study.design["name"] if study else None


def present_files(db: Db, collection_id: int) -> dict[str, Record]:
    """Each path's `image`, `problem`, `size`, `modified` and `fingerprint`."""
    own = (File.path, File.image, File.problem, File.size, File.modified)
    chosen = select(*own, Fingerprint.fingerprint).where(
        File.collection_id == collection_id, File.present
    )
    joined = chosen.outerjoin_from(File, Fingerprint, File.image == Fingerprint.image)
    return {row.path: row for row in db.connection().execute(joined)}


def fingerprints(db: Db, images: Iterable[str]) -> dict[str, str]:
    chosen = (
        select(Fingerprint.__table__).where(Fingerprint.image.in_(some)) for some in chunks(images)
    )
    return {image: own for each in chosen for image, own in db.connection().execute(each)}


def with_fingerprints(db: Db, wanted: Iterable[str]) -> dict[str, list[str]]:
    """The images that have each fingerprint."""
    found: dict[str, list[str]] = {}
    for some in chunks(wanted):
        chosen = select(Fingerprint.__table__).where(Fingerprint.fingerprint.in_(some))
        for image, fingerprint in db.connection().execute(chosen.order_by(Fingerprint.image)):
            found.setdefault(fingerprint, []).append(image)
    return found


def put_fingerprints(db: Db, by_image: Mapping[str, str]) -> None:
    """An image keeps its first."""
    if new := by_image.keys() - fingerprints(db, by_image):
        rows = [{"image": image, "fingerprint": by_image[image]} for image in sorted(new)]
        db.connection().execute(insert(Fingerprint), rows)


def marked_images(db: Db) -> set[str]:
    """The images on which anyone's mark stands."""
    last = select(func.max(Mark.id)).group_by(Mark.profile_id, Mark.image)
    standing = select(Mark.image).where(Mark.id.in_(last), Mark.judgment.is_not(None))
    return set(db.connection().scalars(standing))


def problems(db: Db, collection_id: int) -> Sequence[Record]:
    chosen = select(File.path, File.problem).filter_by(collection_id=collection_id, present=True)
    return db.execute(chosen.where(File.problem.is_not(None))).all()


def readable(db: Db, collection_id: int) -> dict[str, str]:
    """Each path's image, by path. Sorted here, as databases differ on the order of text."""
    # One text is read much sooner than a million rows. No path has two slashes running.
    chosen = select(func.aggregate_strings(File.path + "//" + File.image, "//"))
    own = chosen.filter_by(collection_id=collection_id, present=True, problem=None)
    parts = (db.scalar(own) or "").split("//")
    found = dict(zip(parts[::2], parts[1::2], strict=False))
    paths = sorted(found)
    return found if paths == parts[::2] else {path: found[path] for path in paths}


def size(db: Db, collection_id: int) -> int:
    total = select(func.sum(File.size)).filter_by(collection_id=collection_id, present=True)
    return int(db.scalar(total) or 0)


def put_files(db: Db, collection_id: int, rows: Sequence[dict[str, Any]]) -> None:
    for paths in chunks(row["path"] for row in rows):
        db.execute(delete(File).where(File.collection_id == collection_id, File.path.in_(paths)))
    if rows:
        whole = [row | {"collection_id": collection_id, "present": True} for row in rows]
        db.connection().execute(insert(File), whole)


def change_files(db: Db, collection_id: int, paths: Iterable[str], **values: object) -> None:
    for chunk in chunks(paths):
        chosen = update(File).where(File.collection_id == collection_id, File.path.in_(chunk))
        db.execute(chosen.values(values))


def places(db: Db, images: Iterable[str]) -> Iterator[Record]:
    """Every file that holds or held one of the images, with its collection's folder."""
    query = select(File.image, File.collection_id, File.path, Collection.folder).join(Collection)
    for chunk in chunks(images):
        found = query.where(File.image.in_(chunk))
        yield from db.execute(found.order_by(File.present.desc(), File.path))


def holders(db: Db, images: Iterable[str]) -> list[str]:
    """The `uid` of each collection that holds or held one of the images, the oldest first."""
    query = select(Collection.id, Collection.uid).join(File).distinct()
    found = (
        row for some in chunks(images) for row in db.execute(query.where(File.image.in_(some)))
    )
    return [uid for _, uid in sorted(set(found))]


def set_tags(db: Db, collection_id: int, tags: list[str] | None) -> None:
    """Facts are stored by their tags' places, so other tags, or None, erase them."""
    collection = db.get_one(Collection, collection_id)
    if collection.tags != tags:
        collection.tags = tags or []
        db.execute(delete(Fact).filter_by(collection_id=collection_id))


def put_facts(db: Db, collection_id: int, facts: Mapping[str, Sequence[object] | None]) -> None:
    """Each path's flags, classes and captions, or None for nothing known."""
    db.execute(delete(Fact).where(Fact.collection_id == collection_id, Fact.path.in_(facts)))
    columns = ("path", "flags", "classes", "captions")
    if rows := [dict(zip(columns, (p, *fact), strict=True)) for p, fact in facts.items() if fact]:
        db.connection().execute(insert(Fact).values(collection_id=collection_id), rows)


def facts(db: Db, collection_id: int, paths: Iterable[str]) -> Iterator[Fact]:
    for chunk in chunks(paths):
        chosen = select(Fact).where(Fact.collection_id == collection_id, Fact.path.in_(chunk))
        yield from db.scalars(chosen)


def all_facts(db: Db, collection_id: int) -> Iterator[tuple[str, str, Any, Any]]:
    """Each path with its flags, classes and captions. Equal values are shared: change none."""
    chosen = select(Fact.path, Fact.flags, cast(Fact.classes, Text), cast(Fact.captions, Text))
    read = lru_cache(10_000)(json.loads)
    found = db.connection().execute(chosen.filter_by(collection_id=collection_id))
    for some in found.partitions(10_000):
        yield from ((path, flags, read(classes), read(said)) for path, flags, classes, said in some)


def some_images(db: Db, collection_id: int, most: int) -> list[str]:
    chosen = select(File.image).filter_by(collection_id=collection_id, present=True, problem=None)
    return list(dict.fromkeys(filter(None, db.scalars(chosen.order_by(File.path).limit(most)))))

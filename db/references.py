"""Queries on profiles' references, and on the marks that they belong to."""

from collections.abc import Iterable, Iterator, Sequence

from sqlalchemy import delete, func, select, update
from sqlalchemy.orm import aliased

from beholder.db.collection_models import Collection, File
from beholder.db.database import Db, Record
from beholder.db.lookup import chunks
from beholder.db.models import Mark, Reference, Round


def add(db: Db, reference: Reference) -> int:
    db.add(reference)
    db.flush()
    return reference.id


def with_ids(db: Db, ids: Iterable[int]) -> Sequence[Reference]:
    """The oldest first."""
    return db.scalars(select(Reference).where(Reference.id.in_(ids)).order_by(Reference.id)).all()


def newest(db: Db, profile_id: int, collection_id: int) -> Reference | None:
    """The last of a collection's that a mark of the profile has. A merge may have brought it."""
    used = select(Mark.reference_id).filter_by(profile_id=profile_id)
    own = select(Reference).filter_by(collection_id=collection_id).where(Reference.id.in_(used))
    return db.scalar(own.order_by(Reference.id.desc()).limit(1))


def remove(db: Db, snapshot: str) -> None:
    gone = select(Reference.id).filter_by(snapshot=snapshot)
    db.execute(update(Mark).where(Mark.reference_id.in_(gone)).values(reference_id=None))
    db.execute(delete(Reference).filter_by(snapshot=snapshot))


def pinned_marks(db: Db, profile_id: int, until: int) -> Sequence[Record]:
    """The image and the reference of each of a profile's rows that has one."""
    own = select(Mark.image, Mark.reference_id).filter_by(profile_id=profile_id)
    chosen = own.where(Mark.id <= until, Mark.reference_id.is_not(None))
    return db.connection().execute(chosen).all()


def unpinned_marks(db: Db, profile_id: int) -> Sequence[Record]:
    """Each other mark's `id`, `image` and `origin`, and any collection that it was `marked_in`."""
    first = aliased(Mark)
    marked_in = func.coalesce(first.collection_id, Round.collection_id).label("marked_in")
    chosen = (
        select(Mark.id, Mark.image, Mark.origin, marked_in)
        .join_from(Mark, first, first.id == func.coalesce(Mark.original_id, Mark.id))
        .outerjoin(Round, Round.id == first.round_id)
        .where(Mark.profile_id == profile_id, Mark.reference_id.is_(None))
    )
    return db.connection().execute(chosen.where(Mark.judgment.is_not(None))).all()


def pin_marks(db: Db, mark_ids: Iterable[int], reference_id: int) -> None:
    for some in chunks(mark_ids):
        unpinned = update(Mark).where(Mark.id.in_(some), Mark.reference_id.is_(None))
        db.connection().execute(unpinned.values(reference_id=reference_id))


def indexed_in(db: Db, images: Iterable[str]) -> Iterator[Record]:
    """Each image with each collection that holds or held it, and has any image indexed."""
    pairs = select(File.image, File.collection_id).join(Collection).where(Collection.images > 0)
    for some in chunks(images):
        yield from db.connection().execute(pairs.where(File.image.in_(some)))

"""Finding rows of any table by their values."""

import itertools
from collections.abc import Iterable, Iterator, Sequence
from typing import TypeVar

from sqlalchemy import delete, select, update

from beholder.db.base import Base
from beholder.db.database import Db
from beholder.db.schema import METADATA

Table = TypeVar("Table", bound=Base)
Value = TypeVar("Value")
CHUNK = 10_000


def every(db: Db, table: type[Table], **values: object) -> Sequence[Table]:
    """The rows that have these values, the oldest first."""
    return db.scalars(
        select(table).filter_by(**values).order_by(*table.__table__.primary_key)
    ).all()


def with_ids(db: Db, table: type[Table], ids: Iterable[int]) -> list[Table]:
    chosen = select(table).order_by(key := table.__table__.c.id)
    return [row for some in chunks(sorted(ids)) for row in db.scalars(chosen.where(key.in_(some)))]


def one(db: Db, table: type[Table], **values: object) -> Table | None:
    return db.scalar(select(table).filter_by(**values).limit(1))


def change(db: Db, table: type[Base], row_id: int, **values: object) -> None:
    db.connection().execute(update(table).filter_by(id=row_id).values(values))


def erase(db: Db, table: type[Base], **values: object) -> None:
    db.execute(delete(table).filter_by(**values))


def is_empty(db: Db) -> bool:
    return not any(db.execute(select(table).limit(1)).first() for table in METADATA.sorted_tables)


def chunks(values: Iterable[Value]) -> Iterator[list[Value]]:
    """A statement takes a limited number of parameters."""
    rest = iter(values)
    return iter(lambda: list(itertools.islice(rest, CHUNK)), [])

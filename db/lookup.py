"""Finding rows of any table by their values."""

from collections.abc import Sequence
from typing import TypeVar

from sqlalchemy import delete, select

from db.database import Db
from db.models import Base

Table = TypeVar("Table", bound=Base)


def every(db: Db, table: type[Table], **values: object) -> Sequence[Table]:
    """The rows that have these values, the oldest first."""
    return db.scalars(
        select(table).filter_by(**values).order_by(*table.__table__.primary_key)
    ).all()


def one(db: Db, table: type[Table], **values: object) -> Table | None:
    return db.scalar(select(table).filter_by(**values).limit(1))


def erase(db: Db, table: type[Base], **values: object) -> None:
    db.execute(delete(table).filter_by(**values))

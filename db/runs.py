"""Queries on a run's results."""

from collections.abc import Sequence
from typing import Any

from sqlalchemy import insert, select

from beholder.db.database import Db, Record
from beholder.db.run_models import Result


def add_results(db: Db, run_id: int, rows: Sequence[dict[str, Any]]) -> None:
    placed = [row | {"run_id": run_id, "position": at} for at, row in enumerate(rows)]
    db.connection().execute(insert(Result), placed)


def results(db: Db, run_id: int) -> Sequence[Record]:
    chosen = select(Result.__table__).filter_by(run_id=run_id).order_by(Result.position)
    return db.connection().execute(chosen).all()

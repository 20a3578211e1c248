"""Queries on the Analyzer's runs, and on what a user adds to a collection's tags."""

from collections.abc import Sequence
from typing import Any

from sqlalchemy import insert, select

from beholder.db import lookup
from beholder.db.database import Db, Record
from beholder.db.run_models import Estimate, Ontology, Result, Run, Selection


def every(db: Db, **values: object) -> Sequence[Run]:
    return lookup.every(db, Run, **values)


def add(db: Db, results: Sequence[dict[str, Any]], **values: object) -> Run:
    db.add(run := Run(**values))
    db.flush()
    placed = [row | {"run_id": run.id, "position": at} for at, row in enumerate(results)]
    db.connection().execute(insert(Result), placed)
    return run


def remove(db: Db, run_id: int) -> None:
    lookup.erase(db, Run, id=run_id)


def results(db: Db, run_id: int) -> Sequence[Record]:
    chosen = select(Result.__table__).filter_by(run_id=run_id).order_by(Result.position)
    return db.connection().execute(chosen).all()


def estimates(db: Db, collection_id: int) -> Sequence[Estimate]:
    return lookup.every(db, Estimate, collection_id=collection_id)


def put_estimate(db: Db, collection_id: int, name: str, **source: float) -> None:
    """Replaces the estimate of that name or, without a `source`, removes it."""
    lookup.erase(db, Estimate, collection_id=collection_id, name=name)
    if source:
        db.add(Estimate(collection_id=collection_id, name=name, **source))


def selections(db: Db, collection_id: int) -> dict[str, dict[str, Any]]:
    return {
        row.name: row.groups for row in lookup.every(db, Selection, collection_id=collection_id)
    }


def add_selection(db: Db, collection_id: int, name: str, groups: dict[str, Any]) -> None:
    db.add(Selection(collection_id=collection_id, name=name, groups=groups))


def remove_selection(db: Db, collection_id: int, name: str) -> None:
    lookup.erase(db, Selection, collection_id=collection_id, name=name)


def ontology(db: Db, collection_id: int) -> str | None:
    return db.scalar(select(Ontology.turtle).filter_by(collection_id=collection_id))


def put_ontology(db: Db, collection_id: int, turtle: str | None) -> None:
    lookup.erase(db, Ontology, collection_id=collection_id)
    if turtle is not None:
        db.add(Ontology(collection_id=collection_id, turtle=turtle))

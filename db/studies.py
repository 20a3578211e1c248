"""Queries on studies and their participants."""

from collections.abc import Sequence
from typing import TypeVar

from sqlalchemy import delete, select

from db.database import Db, Record
from db.models import Base, Round, User
from db.study_models import Item, Participant, Study, Task, Visit

Table = TypeVar("Table", bound=Base)


def every(db: Db, table: type[Table], **values: object) -> Sequence[Table]:
    """The rows that have these values, the oldest first."""
    return db.scalars(
        select(table).filter_by(**values).order_by(*table.__table__.primary_key)
    ).all()


def one(db: Db, table: type[Table], **values: object) -> Table | None:
    return db.scalar(select(table).filter_by(**values).limit(1))


def finished_tasks(db: Db, study_id: int) -> Sequence[Record]:
    """Each task's `id`, `round_id`, `position`, `session` and `participant`."""
    about = (Visit.number.label("session"), Participant.pseudonym.label("participant"))
    chosen = (
        select(Task.id, Task.round_id, Task.position, *about)
        .join_from(Task, Visit)
        .join(Participant)
    )
    finished = chosen.where(Participant.study_id == study_id, Task.screens_done == Task.screens)
    return db.execute(finished.order_by(Participant.id, Task.id)).all()


def items(db: Db, study_id: int) -> Sequence[Record]:
    chosen = select(Item.__table__).join_from(Item, Task).join(Visit).join(Participant)
    return db.execute(chosen.where(Participant.study_id == study_id).order_by(Item.id)).all()


def rounds(db: Db, study_id: int) -> Sequence[Round]:
    chosen = select(Round).join(Task).join(Visit).join(Participant)
    return db.scalars(chosen.where(Participant.study_id == study_id)).all()


def erase_participant(db: Db, participant: Participant) -> None:
    db.execute(delete(User).filter_by(id=participant.user_id))


def erase_study(db: Db, study_id: int) -> None:
    users = select(Participant.user_id).filter_by(study_id=study_id)
    db.execute(delete(User).where(User.id.in_(users)))
    db.execute(delete(Study).filter_by(id=study_id))

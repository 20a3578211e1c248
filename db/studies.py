"""Queries on studies and their participants."""

from collections.abc import Sequence

from sqlalchemy import delete, select, update

from beholder.db.base import now
from beholder.db.database import Db, Record
from beholder.db.models import Round, User
from beholder.db.study_models import Item, Participant, Study, Task, Visit

LAUNCHED = ("open", "closed")


def study(db: Db, study_id: int) -> Study:
    return db.get_one(Study, study_id)


def unpinned(db: Db) -> Sequence[Study]:
    """The launched studies that have no snapshot."""
    return db.scalars(select(Study).filter_by(snapshot=None).where(Study.state.in_(LAUNCHED))).all()


def pin(db: Db, study_id: int, snapshot: str) -> str:
    """Gives the study's snapshot, which is this one unless it had one already."""
    row = study(db, study_id)
    row.snapshot = row.snapshot or snapshot
    return row.snapshot


def shown_as(db: Db, token: str) -> Record | None:
    """An item's `image` and `expected` answer, and its study's `snapshot`."""
    chosen = select(Item.image, Item.expected, Study.snapshot).join_from(Item, Task).join(Visit)
    return db.execute(chosen.join(Participant).join(Study).where(Item.token == token)).first()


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


def open_items(db: Db, participant_token: str, tokens: set[str]) -> dict[str, Item]:
    """By token, those that are this participant's, unless their study has closed."""
    own = select(Item).join(Task).join(Visit).join(Participant).join(Study)
    own = own.where(Participant.token == participant_token, Study.state != "closed")
    chosen = own.where(Item.token.in_(tokens))
    return {item.token: item for item in db.scalars(chosen)}


def note_activity(db: Db, participant_token: str) -> None:
    db.execute(update(Participant).filter_by(token=participant_token).values(active_at=now()))


def rounds(db: Db, study_id: int) -> Sequence[Round]:
    chosen = select(Round).join(Task).join(Visit).join(Participant)
    return db.scalars(chosen.where(Participant.study_id == study_id)).all()


def erase_participant(db: Db, participant: Participant) -> None:
    db.execute(delete(User).filter_by(id=participant.user_id))


def erase_study(db: Db, study_id: int) -> None:
    users = select(Participant.user_id).filter_by(study_id=study_id)
    db.execute(delete(User).where(User.id.in_(users)))
    db.execute(delete(Study).filter_by(id=study_id))

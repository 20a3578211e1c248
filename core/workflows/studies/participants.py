"""Who is in a study and where they are; excluding them, and erasing them."""

from dataclasses import dataclass, field
from datetime import datetime, timedelta
from enum import StrEnum

from beholder.core import limits, names
from beholder.core.errors import BeholderError
from beholder.core.studies import balance
from beholder.core.studies.design import Design
from beholder.core.workflows.home import Home
from beholder.core.workflows.storage import withdrawals
from beholder.core.workflows.studies import lifecycle
from beholder.core.workflows.studies.lifecycle import State, Study
from beholder.db import base, lookup, models
from beholder.db import studies as queries
from beholder.db import study_models as tables
from beholder.db.database import Db


class Standing(StrEnum):
    INVITED = "invited"
    ACTIVE = "active"
    WAITING = "waiting"
    DONE = "done"
    DROPPED_OUT = "dropped out"


@dataclass(frozen=True)
class Participant:
    home: Home = field(repr=False, compare=False)
    id: int
    pseudonym: str
    token: str
    user: str
    outside_id: str | None
    standing: Standing
    sessions_done: int
    may_return: datetime | None
    active_at: datetime
    orders: dict[str, list[int]]
    exclusions: list[tuple[datetime, bool, str]]
    """When, whether excluded or let back in, and why."""

    @property
    def is_excluded(self) -> bool:
        return bool(self.exclusions) and self.exclusions[-1][1]


def link(address: str, token: str) -> str:
    """A participant's own link or, with the study's token, its open link."""
    return f"{address.rstrip('/')}/?take_part={token}"


def every(study: Study) -> list[Participant]:
    with study.home.reading() as db:
        return _every(db, study)


def named(study: Study, pseudonym: str) -> Participant:
    for each in every(study):
        if names.key(each.pseudonym) == names.key(pseudonym):
            return each
    raise BeholderError(f"{study.design.name} has no participant {pseudonym}.")


def by_token(
    home: Home, token: str, outside_id: str | None = None
) -> tuple[Study, Participant | None] | None:
    """What a link leads to. The open link finds those whom a platform has sent before."""
    with home.reading() as db:
        row = lookup.one(db, tables.Participant, token=token)
        study = row.study if row else lookup.one(db, tables.Study, token=token)
        if study is None or study.state == State.DRAFT:
            return None
        if outside_id and not row:
            row = lookup.one(db, tables.Participant, study_id=study.id, outside_id=outside_id)
        found = lifecycle.study_of(home, study)
        return found, _participant(home, row, found.design) if row else None


def invite(study: Study, count: int) -> list[Participant]:
    with study.home.writing() as db:
        return [_participant(study.home, _add(db, study, None), study.design) for _ in range(count)]


def consent(
    study: Study, invited: Participant | None, outside_id: str | None = None
) -> Participant:
    """Enrols a person, in the orders that those who are active or done have had least."""
    outside_id = (
        names.tidy(outside_id, "participant id", limits.NAME_CHARACTERS) if outside_id else None
    )
    with study.home.writing() as db:
        known = {"id": invited.id} if invited else {"outside_id": outside_id}
        row = (
            lookup.one(db, tables.Participant, study_id=study.id, **known)
            if invited or outside_id
            else None
        )
        row = row or _add(db, study, outside_id)
        if row.consented_at is None:
            gone = (Standing.INVITED, Standing.DROPPED_OUT)
            taken = [
                p.orders for p in _every(db, study) if p.standing not in gone and not p.is_excluded
            ]
            row.orders = balance.next_orders(study.design, taken)
            row.consented_at = row.active_at = base.now()
        return _participant(study.home, row, study.design)


def set_excluded(participant: Participant, excluded: bool, reason: str) -> None:
    reason = names.tidy(reason, "reason")
    with participant.home.writing() as db:
        db.add(tables.Exclusion(participant_id=participant.id, excluded=excluded, reason=reason))


def withdraw(participant: Participant) -> None:
    """Erases them. Results are computed afresh each time, so nothing derived is left either."""
    with participant.home.writing() as db:
        if row := db.get(tables.Participant, participant.id):
            withdrawals.note(participant.home.folder, row)
            row.study.withdrawn += 1
            queries.erase_participant(db, row)
    lifecycle.forget_erased(participant.home)


def _every(db: Db, study: Study) -> list[Participant]:
    return [
        _participant(study.home, row, study.design)
        for row in lookup.every(db, tables.Participant, study_id=study.id)
    ]


def _add(db: Db, study: Study, outside_id: str | None) -> tables.Participant:
    row = db.get_one(tables.Study, study.id)
    if row.state not in (State.OPEN, State.PREVIEW):
        raise BeholderError("This study is not open.")
    if row.invited - row.withdrawn >= study.design.most_participants:
        raise BeholderError(f"This study is full: it takes {study.design.most_participants:,}.")
    row.invited += 1
    name = f"participant {base.random_id()}"
    user = models.User(name=name, key=name, is_participant=True)
    added = tables.Participant(
        study=row, user=user, pseudonym=f"P{row.invited:03}", outside_id=outside_id
    )
    db.add(added)
    db.flush()
    return added


def _participant(home: Home, row: tables.Participant, design: Design) -> Participant:
    finished = [visit.finished_at for visit in row.visits if visit.finished_at]
    may_return = finished[-1] + timedelta(hours=design.gap_hours) if finished else None
    due = max(row.active_at, may_return or row.active_at) + timedelta(hours=design.dropout_hours)
    standings = {
        Standing.INVITED: row.consented_at is None,
        Standing.DONE: len(finished) == design.sessions,
        Standing.WAITING: may_return and base.now() < may_return,
        Standing.DROPPED_OUT: base.now() > due,
    }
    return Participant(
        home,
        row.id,
        row.pseudonym,
        row.token,
        row.user.name,
        row.outside_id,
        next((standing for standing, holds in standings.items() if holds), Standing.ACTIVE),
        len(finished),
        may_return,
        row.active_at.astimezone(),
        row.orders,
        [(each.created_at.astimezone(), each.excluded, each.reason) for each in row.exclusions],
    )

"""Links that let a labeller in as one user."""

from dataclasses import dataclass

from beholder.core.errors import BeholderError
from beholder.core.workflows.home import Home
from beholder.core.workflows.profiles import profiles
from beholder.db import lookup
from beholder.db import study_models as tables


@dataclass(frozen=True)
class Invitation:
    id: int
    user: str
    token: str


def every(home: Home) -> list[Invitation]:
    with home.reading() as db:
        return [_invitation(row) for row in lookup.every(db, tables.Invitation)]


def user_of(home: Home, token: str) -> str | None:
    with home.reading() as db:
        row = lookup.one(db, tables.Invitation, token=token)
        return row.user.name if row else None


def invite(home: Home, name: str) -> Invitation:
    with home.writing() as db:
        user = profiles.user_row(db, name)
        db.flush()
        if lookup.one(db, tables.Invitation, user_id=user.id):
            raise BeholderError(f"{user.name} has a link already. To replace it, revoke it first.")
        db.add(row := tables.Invitation(user=user))
        db.flush()
        return _invitation(row)


def revoke(home: Home, invitation: Invitation) -> None:
    with home.writing() as db:
        lookup.erase(db, tables.Invitation, id=invitation.id)


def _invitation(row: tables.Invitation) -> Invitation:
    return Invitation(row.id, row.user.name, row.token)

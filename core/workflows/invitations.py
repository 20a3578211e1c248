"""Links that let a labeller in as one user."""

from core import names
from core.workflows import profiles
from core.workflows.home import reading, writing
from db import lookup
from db.study_models import Invitation


def every() -> dict[str, str]:
    """Each labeller's token."""
    with reading() as db:
        return {row.user.name: row.token for row in lookup.every(db, Invitation)}


def user_of(token: str) -> str | None:
    with reading() as db:
        row = lookup.one(db, Invitation, token=token)
        return row.user.name if row else None


def invite(name: str) -> str:
    """Gives a new token; the user's earlier one stops working."""
    revoke(name)
    with writing() as db:
        db.add(row := Invitation(user=profiles.user_row(db, name)))
    return row.token


def revoke(name: str) -> None:
    with writing() as db:
        for row in lookup.every(db, Invitation):
            if row.user.key == names.key(name):
                db.delete(row)

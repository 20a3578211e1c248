"""Stamps, which order marks and attributes across homes, and the collection of a mark."""

from datetime import datetime, timedelta

import sqlalchemy as sa
from alembic import op

revision = "0005"
down_revision = "0004"

EPOCH = datetime(1970, 1, 1)


def upgrade() -> None:
    for table, name in (("users", "last_stamp"), ("marks", "stamp"), ("attribute_edits", "stamp")):
        op.add_column(table, sa.Column(name, sa.BigInteger(), nullable=False, server_default="0"))
    op.add_column("marks", sa.Column("collection_id", sa.Integer(), nullable=True))

    connection = op.get_bind()
    last_stamps: dict[int, int] = {}
    for profile, user in connection.execute(sa.text("SELECT id, user_id FROM profiles")).all():
        marks = _stamp(connection, "marks", "image", profile)
        edits = _stamp(connection, "attribute_edits", "text", profile)
        last_stamps[user] = max(last_stamps.get(user, 0), marks, edits)
    for user, stamp in last_stamps.items():
        change = sa.text("UPDATE users SET last_stamp = :stamp WHERE id = :id")
        connection.execute(change, {"id": user, "stamp": stamp})


def _stamp(connection: sa.Connection, table: str, subject: str, profile: int) -> int:
    """Stamps a profile's rows with their times, raised so that the last on a subject still stands.

    Gives the highest stamp.
    """
    chosen = sa.text(
        f"SELECT id, {subject}, created_at FROM {table} WHERE profile_id = :profile ORDER BY id"
    ).columns(created_at=sa.DateTime)
    last: dict[str, int] = {}
    changes = []
    for row, text, made in connection.execute(chosen, {"profile": profile}):
        key = " ".join(text.casefold().split())
        last[key] = max((made - EPOCH) // timedelta(microseconds=1), last.get(key, 0) + 1)
        changes.append({"id": row, "stamp": last[key]})
    if changes:
        connection.execute(sa.text(f"UPDATE {table} SET stamp = :stamp WHERE id = :id"), changes)
    return max(last.values(), default=0)

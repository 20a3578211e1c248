"""Profiles' references. The marks that are there get theirs when their profile is next used."""

import sqlalchemy as sa
from alembic import op

revision = "0007"
down_revision = "0006"


def upgrade() -> None:
    op.add_column("marks", sa.Column("reference_id", sa.Integer(), nullable=True))
    op.create_table(
        "profile_references",
        sa.Column("id", sa.Integer(), primary_key=True),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        _part_of("profile_id", "profiles"),
        _part_of("collection_id", "collections"),
        sa.Column("revision", sa.Integer(), nullable=False),
        sa.Column("images", sa.Integer(), nullable=False),
        sa.Column("models", sa.JSON(), nullable=False),
        sa.Column("snapshot", sa.String(), nullable=False),
        sqlite_autoincrement=True,
    )


def _part_of(column: str, table: str) -> sa.Column[int]:
    key = sa.ForeignKey(f"{table}.id", name=f"fk_profile_references_{column}", ondelete="CASCADE")
    return sa.Column(column, sa.Integer(), key, nullable=False, index=True)

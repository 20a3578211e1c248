"""Images' fingerprints, and the indexing run that may change a collection."""

import sqlalchemy as sa
from alembic import op

revision = "0004"
down_revision = "0003"


def upgrade() -> None:
    op.create_table(
        "fingerprints",
        sa.Column("image", sa.String(), nullable=False),
        sa.Column("fingerprint", sa.String(), nullable=False),
        sa.PrimaryKeyConstraint("image", name=op.f("pk_fingerprints")),
    )
    op.create_index(op.f("ix_fingerprints_fingerprint"), "fingerprints", ["fingerprint"])
    op.add_column("collections", sa.Column("indexing_run", sa.String(), nullable=True))
    op.execute("UPDATE collections SET indexing_run = 'unfinished' WHERE pending")

"""A profile's threshold."""

import sqlalchemy as sa
from alembic import op

revision = "0003"
down_revision = "0002"


def upgrade() -> None:
    op.add_column(
        "profiles", sa.Column("threshold", sa.Double(), nullable=False, server_default="0.5")
    )

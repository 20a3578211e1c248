"""The next step of format 0003."""

revision = "0005"
down_revision = "0004"


def upgrade() -> None:
    pass

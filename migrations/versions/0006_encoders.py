"""What a launched study pins, and the id that names a collection's own files in the cache."""

import uuid

import sqlalchemy as sa
from alembic import op

revision = "0006"
down_revision = "0005"

RELEASED = {
    "strengths": {
        **{"alpha": 0.25, "beta": 0.3, "contrast": 0.45, "anchor": 1.75, "weighted_anchor": 0.55},
        **{"guesses": 20, "latents": 512, "scale": 0.21, "marked_scale": 2.0, "pull": 1.8},
        "half_trust": 10.0,
    },
    "scales": {
        **{"intercept": -3.5, "intercept_deviation": 1.5, "text": 0.8, "text_deviation": 0.8},
        **{"attributes": 0.25, "image_deviation": 2.2, "words": 30, "words_deviation": 1.5},
        **{"caution": 0.4, "group_own": 0.6, "group_deviation": 0.6},
    },
}
"""The learner's settings in every study that was launched before this format."""


def upgrade() -> None:
    op.add_column("studies", sa.Column("snapshot", sa.String(), nullable=True))
    op.add_column("studies", sa.Column("settings", sa.JSON(), nullable=False, server_default="{}"))
    studies = sa.table("studies", sa.column("settings", sa.JSON()), sa.column("state"))
    op.execute(studies.update().where(studies.c.state != "draft").values(settings=RELEASED))

    op.add_column("collections", sa.Column("uid", sa.String(), nullable=False, server_default=""))
    connection = op.get_bind()
    for collection in connection.scalars(sa.text("SELECT id FROM collections")).all():
        change = sa.text("UPDATE collections SET uid = :uid WHERE id = :id")
        connection.execute(change, {"id": collection, "uid": uuid.uuid4().hex})

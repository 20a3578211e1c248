"""All tables, whichever module declares them."""

from sqlalchemy import select

from beholder.db import collection_models, models, run_models, study_models  # noqa: F401
from beholder.db.base import Base
from beholder.db.database import Db

METADATA = Base.metadata


def snapshots_named(db: Db) -> set[str]:
    """All that any column called `snapshot` holds."""
    columns = (table.c.snapshot for table in METADATA.tables.values() if "snapshot" in table.c)
    return {name for column in columns for name in db.scalars(select(column).distinct()) if name}

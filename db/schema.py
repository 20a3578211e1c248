"""All tables, whichever module declares them."""

from beholder.db import collection_models, models, run_models, study_models  # noqa: F401
from beholder.db.base import Base

METADATA = Base.metadata

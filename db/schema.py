"""All tables, whichever module declares them."""

from db import models, run_models, study_models  # noqa: F401

METADATA = models.Base.metadata

"""Settings for a whole process. The commands and the app make them; a library's host does not."""

import os
import warnings

DEFAULTS = {
    # NumPy's idle threads would spin for a tenth of a second, on cores that a browser needs.
    "OPENBLAS_THREAD_TIMEOUT": "18",
    "HF_HUB_DISABLE_TELEMETRY": "1",
    "HF_HUB_VERBOSITY": "error",
    "RAY_USAGE_STATS_ENABLED": "0",
    "RAY_BACKEND_LOG_LEVEL": "fatal",
}


def settle() -> None:
    """Each library reads its variables once, so this comes before they are imported."""
    for name, value in DEFAULTS.items():
        os.environ.setdefault(name, value)
    warnings.filterwarnings("ignore", module="PIL")  # About damaged metadata and large images.

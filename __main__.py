"""The `beholder` command."""

import os
import sys
import warnings
from pathlib import Path


def main() -> None:
    # NumPy's idle threads would spin for a tenth of a second, on cores that a browser needs.
    os.environ.setdefault("OPENBLAS_THREAD_TIMEOUT", "18")
    warnings.filterwarnings("ignore", module="PIL")  # About damaged metadata and large images.
    # As Streamlit does for an app, so that `core` and `db` import the same way under both.
    sys.path.insert(0, str(Path(__file__).parent))
    from cli.app import run

    run()


if __name__ == "__main__":
    main()

"""The `beholder` command."""

import os
import warnings


def main() -> None:
    # NumPy's idle threads would spin for a tenth of a second, on cores that a browser needs.
    os.environ.setdefault("OPENBLAS_THREAD_TIMEOUT", "18")
    warnings.filterwarnings("ignore", module="PIL")  # About damaged metadata and large images.
    from beholder.cli.app import run

    run()


if __name__ == "__main__":
    main()

"""The `beholder` command."""

import sys
from pathlib import Path


def main() -> None:
    # As Streamlit does for an app, so that `core` and `db` import the same way under both.
    sys.path.insert(0, str(Path(__file__).parent))
    from cli.app import run

    run()


if __name__ == "__main__":
    main()

"""python -m benchmarks.speed DATA [PART ...]"""

import os
import sys
import tempfile
from functools import partial
from pathlib import Path

from beholder.pages.server.served import home
from benchmarks.speed import analysis, crowd, embedding, history, searching

PARTS = {
    "embedding": embedding.measure,
    "small": partial(searching.measure, size=2_000),
    "large": partial(searching.measure, size=100_000),
    "huge": partial(searching.measure, size=1_000_000),
    "history": history.measure,
    "analysis": analysis.measure,
    "crowd": crowd.measure,
}

if __name__ == "__main__":
    if unknown := set(sys.argv[2:]) - set(PARTS):
        sys.exit(f"There is no part {unknown.pop()}. There are: {', '.join(PARTS)}.")
    for name in sys.argv[2:] or PARTS:
        print(f"\n{name}")
        with tempfile.TemporaryDirectory() as scratch:
            os.environ["BEHOLDER_HOME"] = str(Path(scratch, "home"))
            home.cache_clear()
            PARTS[name](Path(scratch))  # type: ignore[operator]

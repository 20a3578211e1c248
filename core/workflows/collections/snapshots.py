"""The home's snapshots. Each stays for as long as a column called `snapshot` holds its name."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress

from filelock import FileLock, Timeout
from numpy.typing import ArrayLike

from beholder.core.encoders.models import Model
from beholder.core.index import snapshot
from beholder.core.index.snapshot import Snapshot
from beholder.core.vectors import Floats
from beholder.core.workflows.home import Home
from beholder.db import base
from beholder.db.schema import snapshots_named

KEPT = 8
"""How many stay open."""


@contextmanager
def written(
    home: Home,
    images: Sequence[str],
    vectors: Mapping[Model, Floats],
    parts: Iterable[tuple[str, ArrayLike]] = (),
) -> Iterator[str]:
    """Writes a snapshot. The block commits its name, and until then nothing is removed."""
    lock = home.snapshots / f".{base.random_id()}.lock"
    try:
        with FileLock(lock):
            yield snapshot.write(home.snapshots, images, vectors, parts)
    finally:
        lock.unlink(missing_ok=True)


def read(home: Home, name: str) -> Snapshot:
    return home.remember("snapshots", KEPT, name, lambda: Snapshot(home.snapshots, name))


def remove_unused(home: Home) -> None:
    """Removes those that nothing names. While one is being written, it waits for another time."""
    with suppress(Timeout):
        found = {path: path.stat().st_mtime_ns for path in home.snapshots.glob("*.npz")}
        for lock in home.snapshots.glob(".*.lock"):
            with FileLock(lock, blocking=False):
                pass
        with home.reading() as db:
            named = snapshots_named(db)
        home.forget("snapshots", lambda name: name not in named)
        for path, written_at in found.items():
            with suppress(OSError):
                if path.stem not in named and path.stat().st_mtime_ns == written_at:
                    path.unlink()

"""Writing a file so that no reader sees half of it."""

import os
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO


@contextmanager
def written_whole(path: Path, precious: bool = False) -> Iterator[BinaryIO]:
    """A `precious` file is for its owner's eyes only, and is on the disk when the block ends."""
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{uuid.uuid4().hex}.partial")
    try:
        partial.touch(0o600 if precious else 0o666)
        with partial.open("wb") as file:
            yield file
            if precious:
                file.flush()
                os.fsync(file)
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)

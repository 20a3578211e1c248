"""The image files in a folder, and their identity."""

import hashlib
import heapq
import mimetypes
import os
import stat
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from core import limits
from core.errors import BeholderError
from core.images import decoding

SUFFIXES = (
    *(".jpg", ".jpeg", ".jpe", ".jfif", ".png", ".webp", ".heic", ".heif"),
    *(".avif", ".tif", ".tiff", ".gif", ".bmp"),
)
LITTER = ("__MACOSX", "@eaDir", "$RECYCLE.BIN", "System Volume Information")


class Stamp(NamedTuple):
    """Changes when a file does."""

    size: int
    modified: int


def is_litter(name: str) -> bool:
    return name.startswith(".") or name in LITTER


def image_paths(folder: Path, apart_from: Path) -> Iterator[str]:
    """Relative paths, with `/`. A folder that several links lead to is entered once."""
    seen = {apart_from.resolve()}
    closed: list[OSError] = []
    for parent, folders, files in os.walk(folder, onerror=closed.append, followlinks=True):
        here = Path(parent)
        if here.resolve() in seen:
            folders.clear()
            continue
        seen.add(here.resolve())
        folders[:] = sorted(name for name in folders if not is_litter(name))
        prefix = "".join(f"{part}/" for part in here.relative_to(folder).parts)
        for name in files:
            if not is_litter(name) and (
                name.lower().endswith(SUFFIXES) or _is_misnamed(here, name)
            ):
                yield prefix + name
    # So that a folder that cannot be entered is listed among what was skipped.
    yield from (Path(e.filename).relative_to(folder).as_posix() for e in closed if len(seen) > 1)


def _is_misnamed(folder: Path, name: str) -> bool:
    """An image without a suffix, or with one that stands for no other kind of file."""
    is_known = mimetypes.guess_type(name)[0] is not None
    return not is_known and (folder / name).is_file() and decoding.is_photo(folder / name)


def subset(paths: Iterable[str], size: int | None) -> list[str]:
    """A random choice that is the same each time, and changes little when files come and go."""
    if size is not None:
        paths = heapq.nsmallest(size, paths, lambda p: hashlib.sha256(os.fsencode(p)).digest())
    return sorted(paths)


def stamp(path: str) -> Stamp:
    status = os.stat(path)  # noqa: PTH116 (making a Path takes longer than the call)
    if stat.S_ISDIR(status.st_mode):
        raise BeholderError("a folder that cannot be entered")
    if not stat.S_ISREG(status.st_mode):
        raise BeholderError("not a regular file")
    if status.st_size > limits.IMAGE_BYTES:
        raise BeholderError(f"larger than {limits.IMAGE_BYTES // 10**6} MB")
    return Stamp(status.st_size, status.st_mtime_ns)


def image_hash(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()

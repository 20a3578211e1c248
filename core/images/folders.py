"""The image files in a folder."""

import hashlib
import heapq
import mimetypes
import os
import stat
from collections.abc import Container, Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from beholder.core import limits
from beholder.core.errors import BeholderError
from beholder.core.images import decoding

SUFFIXES = (
    *(".jpg", ".jpeg", ".jpe", ".jfif", ".png", ".webp", ".heic", ".heif", ".hif"),
    *(".avif", ".tif", ".tiff", ".gif", ".bmp", ".mpo"),
)
DAMAGED = ".damaged"
"""Ends the name of a zip's member that could not be unpacked, if it would not be listed."""
UNREAD = (
    *(".3fr", ".arw", ".cr2", ".cr3", ".crw", ".dcr", ".dng", ".erf", ".gpr", ".iiq", ".kdc"),
    *(".mef", ".mos", ".mrw", ".nef", ".nrw", ".orf", ".pef", ".raf", ".raw", ".rw2", ".rwl"),
    *(".sr2", ".srf", ".srw", ".x3f", ".jxl", ".jxr", ".jp2", ".j2k", ".jpf", ".jpx", ".psd"),
    *(".psb", ".xcf", ".svg", ".eps", ".ico", ".tga", ".exr", ".hdr", ".dds", ".pcx", ".qoi"),
    *(".pbm", ".pgm", ".ppm", ".pnm", ".dcm", ".fits", DAMAGED),
)
"""Pictures in these formats are listed as skipped."""
LITTER = (
    *("__macosx", "@eadir", "$recycle.bin", "recycler", "system volume information", "#recycle"),
    *("#snapshot", "@recycle", "@recently-snapshot", "@__thumb", "~snapshot", "lost+found"),
    "network trash folder",
)
PHOTO_LIBRARIES = (".photoslibrary", ".photolibrary", ".migratedphotolibrary", ".aplibrary")


class Stamp(NamedTuple):
    """Changes when a file does."""

    size: int
    modified: int


def is_litter(parent: str, name: str) -> bool:
    """Whether it is hidden, a bin, or a program's previews. `parent` is its folder's name."""
    name = name.lower()
    if parent.lower().endswith(PHOTO_LIBRARIES):
        return name not in ("originals", "masters")
    return name.startswith(".") or name in LITTER or name.endswith(".lrdata")


def is_unread(name: str) -> bool:
    return name.lower().endswith(UNREAD)


def is_named_as_picture(name: str) -> bool:
    return name.lower().endswith(SUFFIXES) or is_unread(name)


def is_of_unknown_kind(name: str) -> bool:
    """Whether it has no suffix, or one that stands for no kind of file."""
    return mimetypes.guess_type(name)[0] is None


def image_paths(folder: Path, apart_from: Path) -> Iterator[str]:
    """The `picture_paths` that are in a format that is read."""
    return (path for path in picture_paths(folder, apart_from) if not is_unread(path))


def picture_paths(folder: Path, apart_from: Path) -> Iterator[str]:
    """Relative paths, with `/`. A folder that several links lead to is entered once."""
    seen = {apart_from.resolve()}
    closed: list[OSError] = []
    for parent, folders, files in os.walk(folder, onerror=closed.append, followlinks=True):
        here = Path(parent)
        if here.resolve() in seen:
            folders.clear()
            continue
        seen.add(here.resolve())
        own_name = here.name
        folders[:] = sorted(name for name in folders if not is_litter(own_name, name))
        prefix = "".join(f"{part}/" for part in here.relative_to(folder).parts)
        for name in files:
            if not is_litter(own_name, name) and (
                is_named_as_picture(name) or _is_misnamed(here, name)
            ):
                yield prefix + name
    # So that a folder that cannot be entered is listed among what was skipped.
    yield from (Path(e.filename).relative_to(folder).as_posix() for e in closed if len(seen) > 1)


def _is_misnamed(folder: Path, name: str) -> bool:
    return (
        is_of_unknown_kind(name) and (folder / name).is_file() and decoding.is_photo(folder / name)
    )


def subset(paths: Iterable[str], size: int, *first: Container[str]) -> list[str]:
    """A random choice that is the same each time. It takes from each of `first` before the rest."""

    def order(path: str) -> tuple[object, ...]:
        return *(path not in each for each in first), hashlib.sha256(os.fsencode(path)).digest()

    return sorted(heapq.nsmallest(size, paths, order))


def stamp(path: str) -> Stamp:
    """Raises for a file that cannot hold an image that Beholder reads."""
    status = os.stat(path)  # noqa: PTH116 (making a Path takes longer than the call)
    if stat.S_ISDIR(status.st_mode):
        raise BeholderError("a folder that cannot be entered")
    if not stat.S_ISREG(status.st_mode):
        raise BeholderError("not a regular file")
    if not status.st_size:
        raise BeholderError("empty, or damaged in the zip that it came in")
    if is_unread(path):
        raise BeholderError(f"{path.rpartition('.')[2].upper()} is not read: save it as a JPEG")
    if status.st_size > limits.IMAGE_BYTES:
        raise BeholderError(f"larger than {limits.IMAGE_BYTES // 10**6} MB")
    return Stamp(status.st_size, status.st_mtime_ns)

"""Putting uploaded images and zips into a folder."""

import itertools
import shutil
import tempfile
import zipfile
import zlib
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path, PureWindowsPath
from typing import IO

from core import limits
from core.errors import BeholderError
from core.images.folders import SUFFIXES, is_litter

KEPT = (*SUFFIXES, ".txt", ".csv")


def unpack(uploads: Iterable[tuple[str, IO[bytes]]], folder: Path) -> None:
    """Stores all of the (name, content) uploads or none, and overwrites nothing."""
    folder.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=folder.parent, prefix=".") as scratch:
        staged = Path(scratch)
        for name, content in uploads:
            if name.lower().endswith(".zip"):
                _unzip(name, content, staged)
            else:
                _store(name, content, staged)
        files = sorted(path for path in staged.rglob("*") if path.is_file())
        if not any(path.name.lower().endswith(SUFFIXES) for path in files):
            raise BeholderError("The upload holds no images.")
        for path in files:
            path.rename(_vacant(folder / path.relative_to(staged)))


def _unzip(name: str, content: IO[bytes], folder: Path) -> None:
    try:
        with zipfile.ZipFile(content) as archive:
            members = archive.infolist()
            size = sum(member.file_size for member in members)
            if len(members) > limits.ZIP_FILES or size > limits.ZIP_BYTES:
                raise BeholderError(
                    f"{name} holds more than {limits.ZIP_FILES:,} files or "
                    f"{limits.ZIP_BYTES // 10**9} GB. Unpack it and add the folder."
                )
            for member in members:
                if not member.is_dir():
                    with archive.open(member) as packed:
                        _store(_name(member), packed, folder)
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError) as error:
        raise BeholderError(f"{name} is damaged, locked with a password, or no zip.") from error


def _name(member: zipfile.ZipInfo) -> str:
    with suppress(UnicodeError):  # macOS writes UTF-8 without saying so.
        return member.filename.encode("cp437").decode()
    return member.filename


def _store(name: str, content: IO[bytes], folder: Path) -> None:
    path = PureWindowsPath(name)  # Splits at either slash.
    parts = [part.replace(":", "_") for part in path.parts if part not in (path.anchor, "..")]
    if name.lower().endswith(KEPT) and not any(map(is_litter, parts)):
        with _vacant(folder.joinpath(*parts)).open("wb") as file:
            shutil.copyfileobj(content, file)


def _vacant(path: Path) -> Path:
    path.parent.mkdir(parents=True, exist_ok=True)
    numbered = (path.with_stem(f"{path.stem} ({n})") for n in itertools.count(2))
    return next(free for free in itertools.chain([path], numbered) if not free.exists())

"""Putting uploaded images and zips into a folder."""

import itertools
import lzma
import shutil
import tempfile
import zipfile
import zlib
from collections.abc import Iterable, Sequence
from pathlib import Path, PureWindowsPath
from typing import IO

import charset_normalizer

from beholder.core import limits
from beholder.core.errors import BeholderError
from beholder.core.images import folders

TABLES = (".txt", ".csv", ".tsv", ".json", ".jsonl", ".xlsx")

_DAMAGE = (zipfile.BadZipFile, zlib.error, lzma.LZMAError, EOFError, RuntimeError, ValueError)
_CODE_PAGES = ["utf_8", "cp437", "cp866", "cp932"]
_UTF8_FLAG = 0x800


def unpack(uploads: Iterable[tuple[str, IO[bytes]]], folder: Path) -> None:
    """Stores all of the (name, content) uploads or none, and overwrites nothing."""
    folder.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=folder.parent, prefix=".") as scratch:
        staged = Path(scratch)
        for name, content in uploads:
            if name.lower().endswith(".zip"):
                _unzip(name, content, staged)
            elif path := _place(name, staged):
                _store(content, path)
        files = sorted(path for path in staged.rglob("*") if path.is_file())
        if not any(folders.image_paths(staged, apart_from=folder)):
            raise BeholderError("The upload holds no images.")
        for path in files:
            path.rename(_vacant(folder / path.relative_to(staged)))


def _unzip(name: str, content: IO[bytes], folder: Path) -> None:
    refusal = BeholderError(f"{name} is damaged, locked with a password, or no zip.")
    try:
        archive = zipfile.ZipFile(content)
    except _DAMAGE as error:
        raise refusal from error
    members = [member for member in archive.infolist() if not member.is_dir()]
    if len(members) > limits.ZIP_FILES or sum(m.file_size for m in members) > limits.ZIP_BYTES:
        raise BeholderError(
            f"{name} holds more than {limits.ZIP_FILES:,} files or "
            f"{limits.ZIP_BYTES // 10**9} GB. Unpack it and add the folder."
        )
    damaged = 0
    for member, own_name in zip(members, _names(members), strict=True):
        if path := _place(own_name, folder):
            try:
                with archive.open(member) as packed:
                    _store(packed, path)
            except (*_DAMAGE, OSError) as error:
                if getattr(error, "errno", None):  # The disk's fault. Bad bzip2 has no number.
                    raise
                # An empty file stands in, which indexing lists among the skipped.
                damaged += 1
                path.unlink(missing_ok=True)
                is_listed = folders.is_named_as_picture(path.name)
                Path(path if is_listed else f"{path}{folders.DAMAGED}").touch()
    if members and damaged == len(members):
        raise refusal


def _names(members: Sequence[zipfile.ZipInfo]) -> list[str]:
    """Windows writes names in its own code page, and macOS in UTF-8, without saying which."""
    unmarked = [member for member in members if not member.flag_bits & _UTF8_FLAG]
    written = "\n".join(member.orig_filename for member in unmarked).encode("cp437")
    found = charset_normalizer.from_bytes(written, cp_isolation=_CODE_PAGES, threshold=1).best()
    names = dict(zip(unmarked, str(found).split("\n") if found else [], strict=False))
    return [names.get(member, member.filename) for member in members]


def _place(name: str, folder: Path) -> Path | None:
    """Where to store a file, or None if it is of no use."""
    path = PureWindowsPath(name)  # Splits at either slash.
    parts = [part.replace(":", "_") for part in path.parts if part not in (path.anchor, "..")]
    is_picture = folders.is_named_as_picture(name) or folders.is_of_unknown_kind(name)
    is_litter = any(itertools.starmap(folders.is_litter, itertools.pairwise(["", *parts])))
    if parts and (is_picture or name.lower().endswith(TABLES)) and not is_litter:
        return _vacant(folder.joinpath(*parts))
    return None


def _store(content: IO[bytes], path: Path) -> None:
    with path.open("wb") as file:
        shutil.copyfileobj(content, file)


def _vacant(path: Path) -> Path:
    path.parent.mkdir(parents=True, exist_ok=True)
    numbered = (path.with_stem(f"{path.stem} ({n})") for n in itertools.count(2))
    return next(free for free in itertools.chain([path], numbered) if not free.exists())

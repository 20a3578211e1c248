"""Telling whether two files hold the same picture.

An image's id is the hash of the file that it was first seen in. Its fingerprint covers only what
is seen, so it is the same after a change of metadata.
"""

import hashlib
import io
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import BinaryIO

import numpy as np
from PIL import Image

from beholder.core.errors import BeholderError
from beholder.core.images import colours, decoding

_JPEG, _PNG = b"\xff\xd8", b"\x89PNG\r\n\x1a\n"
_JPEG_METADATA = {*range(0xE0, 0xF0), 0xFE}
_PNG_METADATA = (b"tEXt", b"iTXt", b"zTXt", b"eXIf", b"tIME")
_BLOCK = 1 << 20


def file_hash(path: Path) -> str:
    with path.open("rb") as file:
        return _hash(file)


def fingerprint(path: Path) -> str | None:
    """A hash of the pixels, and of how they are turned and coloured. None if there are none."""
    with path.open("rb") as file:
        return _fingerprint(file)


def hashes(path: str | Path) -> tuple[str, str]:
    """The file's hash and fingerprint. Without pixels, its hash stands for both."""
    with open(path, "rb") as file:  # noqa: PTH123 (making a Path takes longer than the call)
        digest = _hash(file)
        return digest, _fingerprint(file) or digest


def keys(path: Path) -> set[str]:
    """Every id and fingerprint under which the file's image may be stored."""
    return {*hashes(path), *earlier_hashes(path)}


def is_unchanged(path: Path, image: str) -> bool:
    return file_hash(path) == image


def earlier_hashes(path: Path) -> set[str]:
    """What a JPEG's or PNG's hash was, if it has since gained one piece of metadata, or all."""
    if path.stat().st_size > 50 * _BLOCK:
        return set()
    content = path.read_bytes()
    spans = list(_metadata_spans(content))[:20]
    found = set()
    for left_out in (spans, *([span] for span in spans)):
        digest, start = hashlib.sha256(), 0
        for begin, end in left_out:
            digest.update(content[start:begin])
            start = end
        digest.update(content[start:])
        found.add(digest.hexdigest())
    return found


def look_alike(one: bytes, other: bytes) -> bool:
    """Whether two thumbnails differ by no more than their compression explains."""
    first, second = (Image.open(io.BytesIO(each)) for each in (one, other))
    if first.size != second.size:
        return False
    change = np.abs(np.asarray(first.reduce(4), int) - np.asarray(second.reduce(4)))
    return bool(change.mean() < 1 and change.max() < 12)


def _hash(file: BinaryIO) -> str:
    digest = hashlib.sha256()
    while block := file.read(_BLOCK):
        digest.update(block)
    return digest.hexdigest()


def _fingerprint(file: BinaryIO) -> str | None:
    file.seek(0)
    start = file.read(8)
    with suppress(BeholderError):
        if start.startswith(_JPEG):
            file.seek(len(_JPEG))
            return _of_jpeg(file)
        if decoding.SIGNATURES.match(start):
            return _of_pixels(Path(file.name))
    return None


def _of_jpeg(file: BinaryIO) -> str | None:
    """From the compressed data, which is many times quicker than decoding it."""
    tables, look = [], repr((None, None))
    has_look = False
    for marker, content in _jpeg_header(file):
        has_look |= marker in (0xE1, 0xE2)
        if marker not in _JPEG_METADATA:
            tables.append(content)
    if has_look:
        with decoding.opened(Path(file.name)) as image:
            look = repr((colours.coding(image), decoding.turn(image)))
    digest = hashlib.sha256(look.encode() + b"".join(sorted(tables)))
    while block := file.read(_BLOCK):
        block += file.read(1) if block.endswith(b"\xff") else b""
        data, end, _ = block.partition(decoding.END_OF_JPEG)
        digest.update(data)
        if end:
            break
    return digest.hexdigest() if tables else None


def _of_pixels(path: Path) -> str:
    with decoding.opened(path) as image, decoding.room_for(image, path, decoding.THUMBNAIL_SIDE):
        coding = colours.coding(image)
        decoding.load(image)
        look = (coding, decoding.turn(image), image.mode, image.size, image.getpalette())
        digest = hashlib.sha256(repr((look, image.info.get("transparency"))).encode())
        for band in decoding.bands(image):
            digest.update(band.tobytes())
        return digest.hexdigest()


def _jpeg_header(file: BinaryIO) -> Iterator[tuple[int, bytes]]:
    """Each segment's marker and bytes, up to where the compressed data begins."""
    while len(head := file.read(4)) == 4 and head[0] == 0xFF:
        yield head[1], head + file.read(max(0, int.from_bytes(head[2:]) - 2))
        if head[1] == 0xDA:
            return


def _metadata_spans(content: bytes) -> Iterator[tuple[int, int]]:
    file = io.BytesIO(content)
    if file.read(2) == _JPEG:
        for marker, segment in _jpeg_header(file):
            if marker in (0xE1, 0xED, 0xFE):
                yield file.tell() - len(segment), file.tell()
    start = len(_PNG)
    while content.startswith(_PNG) and start < len(content):
        end = start + 12 + int.from_bytes(content[start : start + 4])
        if content[start + 4 : start + 8] in _PNG_METADATA:
            yield start, end
        start = end

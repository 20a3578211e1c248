"""Keeping the memory of all the pictures that are being decoded within one budget."""

import ctypes
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from PIL import Image

from beholder.core import limits
from beholder.core.errors import BeholderError

BUDGET = 1_000_000_000
"""Bytes. It holds the largest PNG, and leaves CLIP room within 2 GB."""

_BYTES_PER_PIXEL = {"WEBP": 14, "AVIF": 14, "HEIF": 9}
"""Their decoders hold several copies of a picture. Transparency, and more bits, each add 5."""

_in_use = 0
_freed = threading.Condition()


def to_decode(image: Image.Image, side: int, file_bytes: int) -> int:
    """About how many bytes decoding takes. Refuses a picture that is too large."""
    pixels = image.width * image.height
    if pixels > limits.PIXELS:
        raise BeholderError(f"larger than {limits.PIXELS // 10**6} megapixels")
    needed = int(pixels * _bytes_per_pixel(image, side)) + 32 * sum(image.size)
    if image.format in _BYTES_PER_PIXEL or getattr(image, "use_load_libtiff", False):
        needed += file_bytes
    if needed > BUDGET:
        most = pixels * BUDGET // needed // 10**6
        raise BeholderError(f"larger than {most} megapixels, the most for such a {image.format}")
    return needed


@contextmanager
def reserved(size: int) -> Iterator[None]:
    """Waits until `size` bytes of the budget are free, and holds them."""
    global _in_use
    with _freed:
        _freed.wait_for(lambda: not _in_use or _in_use + size <= BUDGET)
        _in_use += size
    try:
        yield
    finally:
        if size > BUDGET // 20 and sys.platform == "linux":
            with suppress(AttributeError):  # Only glibc keeps what each thread has freed.
                ctypes.CDLL(None).malloc_trim(0)
        with _freed:
            _in_use -= size
            _freed.notify_all()


def _bytes_per_pixel(image: Image.Image, side: int) -> float:
    stored = 1 if image.mode in ("1", "L", "P") else 2 if image.mode.startswith("I;16") else 4
    if layers := getattr(image, "layer", None):  # A JPEG, which is decoded at up to an eighth.
        scale = max(s for s in (1, 2, 4, 8) if s == 1 or min(image.size) // side >= s)
        samples = [across * down for _, across, down, _ in layers]
        # A progressive one keeps two bytes for every sample until its last scan.
        coefficients = 2 * sum(samples) / max(1, *samples) if "progressive" in image.info else 0
        return stored / scale**2 + coefficients
    if tags := getattr(image, "tag_v2", None):  # A TIFF, which is unpacked a strip at a time.
        rows = min(tags.get(323) or tags.get(278) or image.height, image.height)
        strip = max(stored, sum(tags.get(258, (8,))) / 8) * rows / image.height
        turned = stored if tags.get(274, 1) != 1 else 0
        return stored + max(turned, 0 if image.info["compression"] == "raw" else strip)
    if image.format in _BYTES_PER_PIXEL:
        extras = image.has_transparency_data + (image.info.get("bit_depth", 8) > 8)
        return _BYTES_PER_PIXEL[image.format] + 5 * extras
    is_animation = image.format == "GIF" or "loop" in image.info
    return stored * (3 if is_animation else 1)  # It keeps what its first frame covers.

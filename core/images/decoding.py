"""From an image file to the picture that both the model and the person see."""

import io
import re
import threading
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext, suppress
from pathlib import Path

import pillow_heif
from PIL import ExifTags, Image, ImageFile, UnidentifiedImageError

from beholder.core.errors import BeholderError
from beholder.core.images import colours, memory

FORMATS = ("JPEG", "PNG", "WEBP", "HEIF", "AVIF", "TIFF", "GIF", "BMP")
SIGNATURES = re.compile(rb"\xff\xd8|\x89PNG|RIFF|....ftyp|II|MM|GIF8|BM", re.DOTALL)
"""How files in these formats begin."""
THUMBNAIL_SIDE = 256
END_OF_JPEG = b"\xff\xd9"

_BAND_PIXELS = 1_000_000
_TURNS = {
    2: Image.Transpose.FLIP_LEFT_RIGHT,
    3: Image.Transpose.ROTATE_180,
    4: Image.Transpose.FLIP_TOP_BOTTOM,
    5: Image.Transpose.TRANSPOSE,
    6: Image.Transpose.ROTATE_270,
    7: Image.Transpose.TRANSVERSE,
    8: Image.Transpose.ROTATE_90,
}
_lifting_limit = threading.Lock()
_loading = threading.Lock()


def open_picture(path: Path, side: int, with_profile: bool = True) -> Image.Image:
    """Reads a picture, upright and in sRGB. A large one is shrunk, but keeps `side` pixels."""
    with opened(path) as image, room_for(image, path, side):
        coding = colours.coding(image) if with_profile else None
        image.draft("RGB", (side, side))
        if load(image):
            _require_every_pixel(path)
        return _as_seen(image, side, coding)


def from_pillow(image: Image.Image, side: int) -> Image.Image:
    """The picture that `open_picture` would give for a caller's image, which stays as it is."""
    name = getattr(image, "filename", None)
    # Pixels that are not loaded yet cannot have been edited, so the file gives the very same.
    if getattr(image, "tile", None) and not image.tell() and name and Path(name).is_file():
        return open_picture(Path(name), side)
    try:
        with _loading:
            coding = colours.coding(image)
            image.load()
        return _as_seen(image, side, coding)
    except Exception as error:  # As in `opened`.
        raise BeholderError(f"cannot be read: {error}") from error


def _as_seen(image: Image.Image, side: int, coding: colours.Coding) -> Image.Image:
    picture, opacity = _shrunk(image, _shrinking(image, side))
    picture = colours.in_srgb(picture, coding)
    if opacity:
        picture = colours.on_a_ground(picture, opacity)
    return picture if (how := turn(image)) is None else picture.transpose(how)


@contextmanager
def opened(path: Path) -> Iterator[ImageFile.ImageFile]:
    """Reads a file's header. Any failure in the block becomes the reason to skip the file."""
    try:
        try:
            image = _identified(path)
        except Image.DecompressionBombError:
            with _without_pillows_limit():
                image = _identified(path)
        with image:
            yield image
    except UnidentifiedImageError as error:
        raise BeholderError("not an image in a format that Beholder reads") from error
    except BeholderError:
        raise
    except Exception as error:  # On a damaged file, decoders raise errors of every kind.
        raise BeholderError(f"cannot be read: {getattr(error, 'strerror', '') or error}") from error


@contextmanager
def room_for(image: Image.Image, path: Path, side: int) -> Iterator[None]:
    """Waits for the memory to decode the image, and frees its pixels afterwards."""
    copies = 32 * image.width * image.height // _shrinking(image, side) ** 2
    with memory.reserved(memory.to_decode(image, side, path.stat().st_size) + copies):
        try:
            yield
        finally:
            image.close()


def load(image: ImageFile.ImageFile, ending: bytes = END_OF_JPEG) -> bool:
    """Decodes the image. Says whether it is a JPEG that ran out, and went on with `ending`."""
    unused = [ending]
    if image.format in ("JPEG", "MPO") and (file := image.fp):
        image.load_read = lambda size: file.read(size) or (unused.pop() if unused else b"")  # type: ignore[attr-defined]
    # These two ask Pillow's limit again, and AVIF takes half of it.
    is_limited = image.format in ("AVIF", "TIFF") and image.width * image.height > 40_000_000
    with _without_pillows_limit() if is_limited else nullcontext():
        image.load()
    return not unused


def bands(image: Image.Image, multiple: int = 1) -> Iterator[Image.Image]:
    """The image from top to bottom, so that no step needs a whole copy of it."""
    rows = multiple * max(1, _BAND_PIXELS // (image.width * multiple))
    for top in range(0, image.height, rows):
        yield image.crop((0, top, image.width, min(top + rows, image.height)))


def turn(image: Image.Image) -> Image.Transpose | None:
    """What makes the image upright."""
    with suppress(Exception):  # Damaged metadata does not spoil the picture.
        return _TURNS.get(image.getexif().get(ExifTags.Base.Orientation, 1))
    return None


def is_photo(path: Path) -> bool:
    """Tells by its first bytes. TIFF does not count, as cameras' raw files begin like it."""
    with suppress(BeholderError), opened(path) as image:
        return image.format != "TIFF"
    return False


def jpeg(picture: Image.Image, side: int) -> bytes:
    """The picture with its short side at most `side`, and none of its metadata."""
    scale = min(1, side / min(picture.size), 3 * side / max(picture.size))
    size = (max(1, round(picture.width * scale)), max(1, round(picture.height * scale)))
    small = picture.resize(size, Image.Resampling.BICUBIC, reducing_gap=2)
    small.info.clear()
    encoded = io.BytesIO()
    small.save(encoded, "JPEG", quality=80)
    return encoded.getvalue()


def thumbnail(picture: Image.Image) -> bytes:
    return jpeg(picture, THUMBNAIL_SIDE)


def is_whole_jpeg(content: bytes) -> bool:
    """A crash leaves a file empty, cut short or filled with zeros."""
    return content.startswith(b"\xff\xd8") and content.endswith(END_OF_JPEG)


def _identified(path: Path) -> ImageFile.ImageFile:
    try:
        return Image.open(path, formats=[each for each in FORMATS if each != "HEIF"])
    except UnidentifiedImageError:
        with path.open("rb") as file:
            is_heif = pillow_heif.is_supported(file.read(16))
        if not is_heif:
            raise
        # Registering its opener would change Pillow for the whole process.
        return pillow_heif.HeifImageFile(path)


@contextmanager
def _without_pillows_limit() -> Iterator[None]:
    """Pillow refuses the photos of 200-megapixel phones, and has no setting for a single file."""
    with _lifting_limit:
        limit, Image.MAX_IMAGE_PIXELS = Image.MAX_IMAGE_PIXELS, None
        try:
            yield
        finally:
            Image.MAX_IMAGE_PIXELS = limit


def _require_every_pixel(path: Path) -> None:
    """A JPEG that lacks only its end marker looks the same, whatever comes after its data."""
    seen = set()
    for filler in (b"", bytes(range(255))):
        with opened(path) as image:
            image.draft("RGB", (700, 700))
            load(image, filler + END_OF_JPEG)
            seen.add(hash(image.tobytes()))
    if len(seen) > 1:
        raise BeholderError("cannot be read: the file is truncated")


def _shrinking(image: Image.Image, side: int) -> int:
    return max(1, min(image.size) // max(side, 700), max(image.size) // 8192)


def _shrunk(image: Image.Image, factor: int) -> tuple[Image.Image, Image.Image | None]:
    """The colours in 8 bits, and the opacity if there is any, each `factor` times smaller."""
    levels = colours.black_and_white(image) if colours.is_deep(image) else None
    base, is_clear = colours.base_mode(image), image.has_transparency_data and not levels
    mode = ("LA" if base == "L" else "RGBA") if is_clear else base
    if factor == 1 and image.mode == base and not is_clear:
        return image.copy(), None
    small, top = Image.new(mode, (-(-image.width // factor), -(-image.height // factor))), 0
    for band in bands(image, factor):
        band = colours.eight_bit(band, *levels) if levels else band
        small.paste((band if band.mode == mode else band.convert(mode)).reduce(factor), (0, top))
        top += band.height // factor
    return (small.convert(base), small.getchannel("A")) if is_clear else (small, None)

"""From an image file to the picture that both the model and the person see."""

import io
import warnings
from contextlib import suppress
from pathlib import Path

import numpy as np
import pillow_heif
from PIL import Image, ImageOps, UnidentifiedImageError

from core import limits
from core.errors import BeholderError

FORMATS = ("JPEG", "PNG", "WEBP", "HEIF", "AVIF", "TIFF", "GIF", "BMP")
THUMBNAIL_SIDE = 256

pillow_heif.register_heif_opener()
Image.MAX_IMAGE_PIXELS = None  # limits.PIXELS stands in its place, with a clearer message.
warnings.filterwarnings("ignore", category=UserWarning, module="PIL")  # About damaged metadata.


def open_picture(path: Path, side: int) -> Image.Image:
    """Upright and in RGB. A JPEG is decoded at the least size that keeps `side` pixels a side."""
    try:
        with Image.open(path, formats=FORMATS) as image:
            if image.width * image.height > limits.PIXELS:
                raise BeholderError(f"larger than {limits.PIXELS // 10**6} megapixels")
            image.draft("RGB", (side, side))
            image.load()
            with suppress(Exception):  # Damaged metadata does not spoil the picture.
                ImageOps.exif_transpose(image, in_place=True)
            return _rgb(image)
    except UnidentifiedImageError as error:
        raise BeholderError("not an image in a format that Beholder reads") from error
    except BeholderError:
        raise
    except Exception as error:  # On a damaged file, decoders raise errors of every kind.
        raise BeholderError(f"cannot be read: {getattr(error, 'strerror', '') or error}") from error


def is_photo(path: Path) -> bool:
    """By its first bytes. TIFF does not count, as cameras' raw files begin like it."""
    with suppress(Exception), Image.open(path, formats=FORMATS[:5]):
        return True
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
    return content.startswith(b"\xff\xd8") and content.endswith(b"\xff\xd9")


def _rgb(image: Image.Image) -> Image.Image:
    if image.mode.startswith(("I", "F")):
        # Converting would clip everything above 255 to white.
        levels = np.nan_to_num(np.asarray(image, np.float32)).clip(0)
        bits = max(8, int(levels.max()).bit_length())  # Sensors fill 10, 12 or 14 of the 16.
        white = max(1, levels.max()) if image.mode == "F" else 2**bits - 1
        image = Image.fromarray((levels * (255 / white)).round().astype(np.uint8))
    if image.has_transparency_data:
        image = Image.alpha_composite(Image.new("RGBA", image.size, "white"), image.convert("RGBA"))
    return image if image.mode == "RGB" else image.convert("RGB")

"""From the numbers that a file stores to the sRGB colours that a viewer shows."""

import functools
import io
import itertools
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageCms

Coding: TypeAlias = bytes | tuple[int, int] | None
"""An ICC profile, or the numbers of ITU-T H.273 for primaries and transfer, or None for sRGB."""

_TO_SRGB = {
    9: [[1.6605, -0.5876, -0.0728], [-0.1246, 1.1329, -0.0083], [-0.0182, -0.1006, 1.1187]],
    12: [[1.2249, -0.2249, 0], [-0.0421, 1.0421, 0], [-0.0196, -0.0786, 1.0982]],
}
"""From the linear light of BT.2020 and of Display P3."""
_PQ, _HLG = 16, 18
_GREY = (128, 128, 128)


def coding(image: Image.Image) -> Coding:
    """How the numbers of a file that was just opened stand for colours."""
    if profile := image.info.get("icc_profile"):
        return profile if _transform(profile, base_mode(image)) else None
    primaries, transfer = 1, 1
    if named := image.info.get("nclx_profile"):
        primaries, transfer = named["color_primaries"], named["transfer_characteristics"]
    elif image.format == "AVIF" and (file := getattr(image, "fp", None)):
        file.seek(0)  # Pillow does not pass these two numbers on.
        box = file.read(65_536).partition(b"colrnclx")[2]
        primaries, transfer = int.from_bytes(box[:2]), int.from_bytes(box[2:4])
    return (primaries, transfer) if primaries in _TO_SRGB or transfer in (_PQ, _HLG) else None


def base_mode(image: Image.Image) -> str:
    """The 8-bit mode, without transparency, in which the image's colour profile applies."""
    if image.mode in ("1", "L", "LA") or is_deep(image):
        return "L"
    return "CMYK" if image.mode == "CMYK" else "RGB"


def is_deep(image: Image.Image) -> bool:
    """Whether it is grey, with more than 8 bits."""
    return image.mode.startswith(("I", "F"))


def black_and_white(image: Image.Image) -> tuple[float, float]:
    """The levels of a deep image to show as black and white.

    A photo fills its bits. Measurements often do not, and are stretched over their own range.
    """
    size = (min(image.width, 1000), min(image.height, 1000))
    levels = np.asarray(image.resize(size, Image.Resampling.NEAREST), np.float64)
    levels = levels[np.isfinite(levels)]
    if not levels.size:
        return 0, 1
    least, most = levels.min(), levels.max()
    bits = max(8, int(max(most, 0)).bit_length())  # Sensors fill 10, 12 or 14 of the 16.
    white = max(1, most) if image.mode == "F" else 2**bits - 1
    # The two extremes often stand for "no data" and for a hot pixel.
    inner = levels[(least < levels) & (levels < most)]
    low, high = np.percentile(inner, [0.5, 99.5]) if inner.size else (least, most)
    if low == high:
        low, high = least, most
    is_photo = high - low > white / 5 and low > -white / 20
    return (0, white) if is_photo or low == high else (low, high)


def eight_bit(image: Image.Image, black: float, white: float) -> Image.Image:
    levels = np.nan_to_num(np.asarray(image, np.float64), nan=black).clip(black, white)
    return Image.fromarray(((levels - black) * (255 / (white - black))).round().astype(np.uint8))


def in_srgb(image: Image.Image, coded: Coding) -> Image.Image:
    if isinstance(coded, bytes) and (transform := _transform(coded, image.mode)):
        return transform.apply(image)
    image = image if image.mode == "RGB" else image.convert("RGB")
    if not isinstance(coded, tuple):
        return image
    light = _light(coded[1]).astype(np.float32)[np.asarray(image)]
    light = (light @ np.array(_TO_SRGB.get(coded[0], np.eye(3)), np.float32).T).clip(0, 1)
    srgb = np.where(light <= 0.0031308, 12.92 * light, 1.055 * light ** (1 / 2.4) - 0.055)
    return Image.fromarray((255 * srgb).round().astype(np.uint8))


def on_a_ground(picture: Image.Image, opacity: Image.Image) -> Image.Image:
    """Lays the picture on white, or on grey if much of it would vanish on white."""
    greys = picture.convert("L").histogram(opacity)
    ground = Image.new("RGB", picture.size, _GREY if 3 * sum(greys[225:]) > sum(greys) else "white")
    ground.paste(picture, mask=opacity)
    return ground


def _light(transfer: int) -> NDArray[np.float64]:
    """The linear light of each 8-bit level, where 1 is white. The HDR curves are BT.2100's."""
    level = np.arange(256) / 255
    if transfer == _PQ:
        root = level ** (1 / 78.84375)
        nits = 10_000 * ((root - 0.8359375).clip(0) / (18.8515625 - 18.6875 * root)) ** 6.277395
    elif transfer == _HLG:
        bright = (np.exp((level - 0.55991073) / 0.17883277) + 0.28466892) / 12
        nits = 1_000 * np.where(level <= 0.5, level**2 / 3, bright) ** 1.2
    else:
        return np.where(level <= 0.04045, level / 12.92, ((level + 0.055) / 1.055) ** 2.4)
    light = nits / 203  # HDR's reference white. What is brighter rolls off.
    return np.where(light < 0.5, light, 0.5 + np.tanh(2 * light - 1) / 2)


@functools.lru_cache(maxsize=16)
def _transform(profile: bytes, mode: str) -> ImageCms.ImageCmsTransform | None:
    """None for a profile that is sRGB, is damaged, or does not fit the mode."""
    try:
        srgb = ImageCms.createProfile("sRGB")
        own = ImageCms.ImageCmsProfile(io.BytesIO(profile))
        transform = ImageCms.buildTransform(own, srgb, mode, "RGB")
    except (ImageCms.PyCMSError, OSError, TypeError):
        return None
    grid = list(itertools.product(range(0, 256, 51), repeat=Image.getmodebands(mode)))
    probe = Image.frombytes(mode, (len(grid), 1), bytes(itertools.chain(*grid)))
    change = np.asarray(transform.apply(probe), int) - np.asarray(probe.convert("RGB"))
    return transform if np.abs(change).max() > 3 else None

"""A picture at the size that a model takes."""

from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageOps

from beholder.core.encoders.models import Model

Pixels: TypeAlias = NDArray[np.uint8]


def pixels(picture: Image.Image, model: Model) -> Pixels:
    """As the model was trained: the middle cut out, squashed, or padded."""
    size, method = model.spec.size, Image.Resampling[model.spec.interpolation.upper()]
    box: tuple[float, float, float, float] = (0, 0, *picture.size)
    if model.spec.resize == "longest":
        scale = min(size[0] / picture.width, size[1] / picture.height)
        width, height = (max(1, round(side * scale)) for side in picture.size)
        left, top = (size[0] - width) // 2, (size[1] - height) // 2
        border = (left, top, size[0] - width - left, size[1] - height - top)
        return np.array(ImageOps.expand(picture.resize((width, height), method), border))
    if model.spec.resize == "shortest":
        tightest = max(zip(size, picture.size, strict=True), key=lambda pair: pair[0] / pair[1])
        x, across = _middle(picture.width, size[0], *tightest)
        y, down = _middle(picture.height, size[1], *tightest)
        box = (x, y, x + across, y + down)
    return np.array(picture.resize(size, method, box))


def _middle(side: int, wanted: int, after: int, before: int) -> tuple[float, float]:
    """Where the cut starts and how long it is, if `before` pixels are first scaled to `after`."""
    scaled = after * side // before
    return round((scaled - wanted) / 2) * side / scaled, wanted * side / scaled

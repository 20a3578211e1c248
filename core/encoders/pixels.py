"""A picture at the size that the models take."""

from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from beholder.core.encoders.models import Model

Pixels: TypeAlias = NDArray[np.uint8]
SIDE = 224


def pixels(picture: Image.Image, model: Model) -> Pixels:
    """As the model was trained: squashed to a square, or the middle square cut out."""
    box: tuple[float, float, float, float] = (0, 0, *picture.size)
    if not model.spec.squashes:
        left, width = _middle(picture.width, min(picture.size))
        top, height = _middle(picture.height, min(picture.size))
        box = (left, top, left + width, top + height)
    return np.array(picture.resize((SIDE, SIDE), Image.Resampling.BICUBIC, box))


def _middle(side: int, shortest: int) -> tuple[float, float]:
    """Where the square starts and how long it is, if it is cut after scaling to whole pixels."""
    scaled = SIDE * side // shortest
    return round((scaled - SIDE) / 2) * side / scaled, SIDE * side / scaled

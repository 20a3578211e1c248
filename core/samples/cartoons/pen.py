"""Vector drawing on a Pillow image. A point is the complex number x + yi, with y downwards."""

import cmath
import math
import re
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Self

from PIL import Image, ImageDraw

Shape = tuple[complex, ...]
STEPS = 10


@lru_cache(maxsize=256)
def path(data: str) -> Shape:
    """Flatten an SVG path made of absolute M, L, Q and C commands."""
    points: list[complex] = []
    for segment in re.split("[MLQC]", data)[1:]:
        given = [complex(*map(float, pair.split(","))) for pair in segment.split()]
        if len(given) == 1:
            points += given
            continue
        controls, n = [points[-1], *given], len(given)
        for t in (step / STEPS for step in range(1, STEPS + 1)):
            terms = (
                math.comb(n, k) * t**k * (1 - t) ** (n - k) * p for k, p in enumerate(controls)
            )
            points.append(sum(terms))
    return tuple(points)


def mirrored(right_half: str) -> Shape:
    half = path(right_half)
    return half + tuple(-point.conjugate() for point in reversed(half))


def oval(x: float, y: float, rx: float, ry: float) -> Shape:
    angles = (math.tau * step / 32 for step in range(33))
    return tuple(complex(x + rx * math.cos(a), y + ry * math.sin(a)) for a in angles)


def mix(colour: str, other: str, share: float) -> str:
    pairs = zip(bytes.fromhex(colour[1:]), bytes.fromhex(other[1:]), strict=True)
    return "#" + bytes(round(a + (b - a) * share) for a, b in pairs).hex()


@dataclass(frozen=True)
class Pen:
    """Draws the point x + yi at the pixel origin + x * across + y * down."""

    image: Image.Image
    origin: complex
    across: complex
    down: complex

    def at(self, x: float, y: float, degrees: float = 0, zoom: float = 1) -> Self:
        turn = cmath.rect(zoom, math.radians(degrees))
        origin = self.origin + x * self.across + y * self.down
        return replace(self, origin=origin, across=self.across * turn, down=self.down * turn)

    def stretched(self, factor: float) -> Self:
        """Scale x alone, so -1 draws the mirror image."""
        return replace(self, across=self.across * factor)

    def fill(self, shape: Shape, colour: str) -> None:
        ImageDraw.Draw(self.image).polygon(self._pixels(shape), colour)

    def dot(self, x: float, y: float, radius: float, colour: str) -> None:
        (centre,) = self._pixels((complex(x, y),))
        ImageDraw.Draw(self.image).circle(centre, radius * abs(self.down), colour)

    def stroke(self, shape: Shape, colour: str, width: float) -> None:
        # Pillow's own wide lines come out ragged where short segments meet.
        steps = [b - a for a, b in zip(shape[:1] + shape, shape[1:] + shape[-1:], strict=False)]
        normals = [cmath.rect(width / 2, cmath.phase(step)) * 1j for step in steps]
        left = tuple(p + n for p, n in zip(shape, normals, strict=True))
        right = tuple(p - n for p, n in zip(shape, normals, strict=True))
        self.fill(left + right[::-1], colour)
        for end in (shape[0], shape[-1]):
            self.dot(end.real, end.imag, width / 2, colour)

    def fill_clipped(self, outline: Shape, *layers: tuple[Shape, str]) -> None:
        """Fill each layer in turn, but only inside the outline."""
        xs, ys = zip(*self._pixels(outline), strict=True)
        box = (int(min(xs)), int(min(ys)), int(max(xs)) + 1, int(max(ys)) + 1)
        patch = replace(self, image=self.image.crop(box), origin=self.origin - complex(*box[:2]))
        for shape, colour in layers:
            patch.fill(shape, colour)
        mask = replace(patch, image=Image.new("1", patch.image.size))
        mask.fill(outline, "white")
        self.image.paste(patch.image, box, mask.image)

    def _pixels(self, shape: Shape) -> list[tuple[float, float]]:
        points = (self.origin + p.real * self.across + p.imag * self.down for p in shape)
        return [(p.real, p.imag) for p in points]

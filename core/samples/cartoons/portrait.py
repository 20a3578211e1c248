"""One picture, painted from back to front."""

from PIL import Image

from beholder.core.samples.cartoons.expression import INK, WHITE, draw_expression
from beholder.core.samples.cartoons.hair import (
    draw_beard,
    draw_hair_behind,
    draw_hair_in_front,
    draw_hat,
)
from beholder.core.samples.cartoons.pen import Pen, mirrored, mix, oval, path
from beholder.core.samples.cartoons.traits import Mood, Top, Traits

SIZE = 320
# Pillow does not antialias shapes, so they are drawn large and then averaged down.
OVERSAMPLING = 3
SHADOW, BLUSH, GOLD = "#7a3028", "#f0525c", "#ffc93c"


def draw_portrait(traits: Traits) -> Image.Image:
    pixels = SIZE * OVERSAMPLING
    image = Image.new("RGB", (pixels, pixels), traits.backdrop)
    unit = pixels / 300
    body = Pen(image, complex(pixels / 2, 142 * unit), traits.side * unit, unit * 1j)
    head = body.at(0, 70, traits.tilt).at(0, -70).stretched(traits.width)
    body.dot(0, 4, 134, mix(traits.backdrop, WHITE, 0.45))
    draw_hair_behind(head, traits)
    _draw_body(body, traits)
    _draw_head(head, traits)
    draw_hair_in_front(head, traits)
    draw_hat(head, traits)
    draw_expression(head, traits)
    if traits.glasses:
        _draw_glasses(head, traits)
    return image.reduce(OVERSAMPLING)


def _draw_body(pen: Pen, traits: Traits) -> None:
    colour = traits.top_colour
    shade = mix(colour, INK, 0.22)
    torso = mirrored("M0,102 L28,102 C70,114 104,112 112,160 L0,160")
    pen.fill(torso, colour)
    if traits.top is Top.STRIPES:
        stripes = [(oval(0, y, 300, 3), mix(colour, WHITE, 0.8)) for y in (120, 135, 150)]
        pen.fill_clipped(torso, *stripes)
    elif traits.top is Top.JACKET:
        pen.fill(mirrored("M0,102 L34,103 L26,160 L0,160"), "#fbf7f0")
    else:
        pen.fill(mirrored("M0,102 L35,104 Q32,135 0,135"), shade)
    neck = mirrored("M0,50 L24,50 Q23,92 27,104 Q22,126 0,126")
    pen.fill(neck, traits.skin)
    pen.fill_clipped(neck, (oval(0, 66, 42, 34), mix(traits.skin, SHADOW, 0.22)))
    for half in (pen, pen.stretched(-1)):
        if traits.top is Top.COLLAR:
            half.fill(path("M25,96 L40,107 Q36,126 22,140 L0,125 Q20,114 25,96"), WHITE)
        elif traits.top is Top.JACKET:
            half.fill(path("M26,98 L46,107 L54,128 L42,133 L47,142 L28,160 L18,160"), shade)


def _draw_head(pen: Pen, traits: Traits) -> None:
    skin = traits.skin
    halves = (pen, pen.stretched(-1))
    for half in halves:
        half.dot(69, 10, 13, skin)
        half.dot(71, 10, 6.5, mix(skin, SHADOW, 0.2))
    pen.fill(mirrored(f"M0,-84 C44,-84 69,-56 69,-6 C69,50 {traits.jaw},86 0,86"), skin)
    flush = 0.45 * traits.intensity if traits.mood in (Mood.GUILTY, Mood.ANGRY) else 0.16
    for half in halves:
        half.fill(oval(44, 27, 13, 8.5), mix(skin, BLUSH, flush))
        if traits.earrings:
            half.stroke(oval(73, 31, 7, 10), GOLD, 3.4)
    if traits.beard:
        draw_beard(pen, traits)


def _draw_glasses(pen: Pen, traits: Traits) -> None:
    colour = mix(traits.accent, INK, 0.65)
    for half in (pen, pen.stretched(-1)):
        half.stroke(oval(30, 1, 23, 21), colour, 3.2)
        half.stroke(path("M53,-2 L68,-5"), colour, 3.2)
    pen.stroke(path("M-7,-2 Q0,-7 7,-2"), colour, 3.2)

"""Hair, beards and hats. The origin lies between the eyes, and the skull's radius is about 70."""

import cmath
import math

from beholder.core.samples.cartoons.pen import Pen, mirrored, mix, oval, path
from beholder.core.samples.cartoons.traits import Hair, Hat, Traits

BEHIND = {
    Hair.BOB: "M0,-98 C62,-98 86,-54 88,0 C89,30 100,66 76,82 Q50,94 0,88",
    Hair.STRAIGHT: "M0,-98 C62,-98 84,-56 86,0 C87,50 98,100 96,150 L0,150",
    Hair.WAVY: "M0,-99 C56,-99 80,-66 84,-34 C86,-12 104,0 98,28 C94,48 116,62 108,88"
    " C104,104 120,124 100,150 L0,150",
}
CROWN = "M-70,0 C-88,-64 -50,-99 0,-99 C50,-99 88,-64 70,0 "
PARTED = CROWN + "C66,-30 30,-40 0,-68 C-30,-40 -66,-30 -70,0"
SWEPT = CROWN + "C64,-28 44,-42 32,-64 C6,-40 -34,-46 -56,-34 Q-66,-24 -70,0"
FRINGES = {
    Hair.CROP: CROWN + "L64,-4 Q62,-30 56,-42 C56,-62 30,-56 0,-56 C-30,-56 -56,-62 -56,-42"
    " Q-62,-30 -64,-4",
    Hair.QUIFF: "M-70,0 C-78,-30 -82,-66 -60,-80 C-46,-112 10,-106 52,-116 Q58,-102 52,-88"
    " C82,-76 78,-34 70,0 L64,-4 Q62,-38 50,-58 C20,-42 -20,-50 -46,-60 Q-62,-40 -64,-4",
    Hair.BUN: PARTED,
    Hair.BOB: SWEPT,
    Hair.STRAIGHT: PARTED,
    Hair.WAVY: SWEPT,
}


def draw_hair_behind(pen: Pen, traits: Traits) -> None:
    shade = mix(traits.hair_colour, "#1d1424", 0.18)
    if traits.hair in BEHIND:
        pen.fill(mirrored(BEHIND[traits.hair]), shade)
    elif traits.hair is Hair.AFRO:
        pen.dot(0, -24, 86, traits.hair_colour)
        _draw_curls(pen.at(0, -24), 80, 25, range(-220, 41, 20), traits.hair_colour)
    elif traits.hair is Hair.BUN:
        pen.dot(0, -102, 28, shade)
        pen.fill(oval(0, -96, 22, 9), traits.accent)


def draw_hair_in_front(pen: Pen, traits: Traits) -> None:
    colour = traits.hair_colour
    if traits.hair in FRINGES:
        pen.fill(path(FRINGES[traits.hair]), colour)
        pen.stroke(path("M-56,-62 Q-44,-82 -18,-86"), mix(colour, "#ffffff", 0.16), 4)
    elif traits.hair in (Hair.CURLS, Hair.AFRO):
        _draw_curls(pen.at(0, -6), 69, 10, range(-175, 0, 10), colour)
        _draw_curls(pen.at(0, -14), 58, 16, range(-140, -39, 20), colour)
        _draw_curls(pen.at(0, -26), 65, 18, range(-162, -17, 18), colour)


def draw_beard(pen: Pen, traits: Traits) -> None:
    outer = f"M0,98 C{traits.jaw + 6},98 74,56 69,-4"
    inner = " L64,-4 C62,22 54,38 40,40 C28,40 20,31 0,34"
    pen.fill(mirrored(outer + inner), traits.hair_colour)
    # A dark mouth would vanish against the beard.
    pen.fill(mirrored("M0,41 C20,39 33,41 33,54 C33,68 18,75 0,75"), traits.skin)


def draw_hat(pen: Pen, traits: Traits) -> None:
    shade = mix(traits.accent, "#1d1424", 0.22)
    if traits.hat is Hat.BEANIE:
        pen.dot(0, -116, 13, shade)
        pen.fill(mirrored("M0,-112 C50,-112 76,-86 77,-48 L0,-56"), traits.accent)
        pen.stroke(path("M-70,-47 Q0,-72 70,-47"), shade, 23)
    elif traits.hat is Hat.BRIMMED:
        pen.fill(mirrored("M0,-114 C40,-124 64,-118 70,-62 L0,-60"), traits.accent)
        pen.fill(mirrored("M0,-86 Q40,-86 67,-80 L71,-58 L0,-58"), "#3a2f3f")
        pen.fill(mirrored("M0,-72 C60,-72 112,-60 112,-46 C112,-32 70,-50 0,-50"), shade)


def _draw_curls(pen: Pen, reach: float, radius: float, degrees: range, colour: str) -> None:
    for angle in degrees:
        centre = cmath.rect(reach, math.radians(angle))
        pen.dot(centre.real, centre.imag, radius, colour)

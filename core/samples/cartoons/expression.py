"""Eyes, brows and mouth. The origin lies between the eyes."""

from dataclasses import dataclass

from beholder.core.samples.cartoons.pen import Pen, mirrored, mix, oval, path
from beholder.core.samples.cartoons.traits import Mood, Traits

INK, WHITE, THROAT, TONGUE, WATER = "#2b1c24", "#ffffff", "#571f2c", "#ee7580", "#7cc8f5"


@dataclass(frozen=True)
class Pose:
    """Heights of the brow's ends and the lids above the eye's centre, and how far the eye looks."""

    inner_brow: float
    outer_brow: float
    arch: float
    upper_lid: float
    lower_lid: float
    lid_slant: float
    glance: float = 0
    look_down: float = 0


POSES = {
    Mood.HAPPY: Pose(27, 24, 8, 12, -7, 0),
    Mood.SAD: Pose(31, 15, -4, 9, -14, 5, look_down=2),
    Mood.ANGRY: Pose(9, 27, 0, 6, -10, -8),
    Mood.SURPRISED: Pose(35, 30, 11, 20, -20, 0),
    Mood.TIRED: Pose(22, 17, 1, -2, -12, 2, look_down=4),
    Mood.GUILTY: Pose(27, 18, -3, 5, -14, 3, glance=6, look_down=5),
    Mood.NERVOUS: Pose(34, 23, -4, 16, -16, 2, glance=5),
    Mood.CONFIDENT: Pose(18, 22, 5, 6, -9, -1),
}


def draw_expression(pen: Pen, traits: Traits) -> None:
    for side in (-1, 1):
        eye = pen.stretched(side).at(29, 0)
        _draw_eye(eye, traits, side)
        _draw_brow(eye, traits, side)
    pen.stroke(path("M-7,24 Q0,32 7,24"), mix(traits.skin, "#5c2420", 0.4), 3)
    _draw_mouth(pen.at(0, 52), traits)
    if traits.mood is Mood.SAD and traits.intensity > 0.65:
        _draw_drop(pen.at(38, 22, zoom=traits.intensity))
    if traits.mood is Mood.NERVOUS:
        _draw_drop(pen.at(60, -27, zoom=0.3 + traits.intensity))


def _draw_eye(pen: Pen, traits: Traits, side: int) -> None:
    pose, mood = POSES[traits.mood], traits.mood
    if mood is Mood.HAPPY and traits.intensity > 0.87:
        pen.stroke(path("M-12,3 C-8,-10 8,-10 12,3"), INK, 4)
        return
    if mood is Mood.TIRED:
        pen.fill(oval(0, 5, 15, 14), mix(traits.skin, "#54396b", 0.3 * traits.intensity))
        pen.stroke(path("M-9,21 Q3,26 14,17"), mix(traits.skin, INK, 0.3), 1.6)
        if traits.intensity > 0.85:
            pen.stroke(path("M-13,2 Q0,12 13,4"), INK, 3.6)
            return
    wide = mood in (Mood.SURPRISED, Mood.NERVOUS)
    slant = pose.lid_slant * traits.intensity
    top, bottom = -pose.upper_lid * 1.15, -pose.lower_lid * 1.15
    lid = path(f"M-13.5,1 C-13,{top - slant * 1.5} 12,{top + slant * 1.5} 14,{1 + slant / 2}")
    white = lid + path(f"M14,{1 + slant / 2} C12,{bottom} -12,{bottom} -13.5,1")
    x, y = side * (pose.glance or 2.5 * traits.gaze), pose.look_down
    radius = 9 - 4 * traits.intensity if wide else 8
    pen.fill_clipped(
        white,
        (white, WHITE),
        (oval(x, y, radius, radius), traits.iris),
        (oval(x, y, radius * 0.62, radius * 0.62), INK),
        (oval(x + 2.5 * side, y - 2, radius * 0.27, radius * 0.27), WHITE),
    )
    pen.stroke(lid, INK, 2.8)


def _draw_brow(pen: Pen, traits: Traits, side: int) -> None:
    pose = POSES[traits.mood]
    strength = 0.4 + 0.6 * traits.intensity
    lift = 9 if traits.mood is Mood.CONFIDENT and side == 1 else 0
    inner, outer = (-22 - (h + lift - 22) * strength for h in (pose.inner_brow, pose.outer_brow))
    middle = (inner + outer) / 2 - pose.arch - lift / 2
    colour = mix(traits.hair_colour, INK, 0.5)
    pen.stroke(path(f"M-15,{inner} Q2,{middle} 16,{outer}"), colour, traits.jaw / 9)


def _draw_mouth(pen: Pen, traits: Traits) -> None:
    k = traits.intensity
    match traits.mood:
        case Mood.HAPPY if k < 0.64:
            pen.stroke(path("M-24,-6 C-14,15 14,15 24,-6"), THROAT, 4)
        case Mood.HAPPY:
            w, drop = 18 + 11 * k, 8 + 14 * k
            _draw_open_mouth(pen, f"M0,-7 Q{w / 2},-7 {w},-11 C{w},4 {w / 2},{drop} 0,{drop}")
        case Mood.SAD:
            pen.stroke(path(f"M-18,9 C-11,{2 - 12 * k} 11,{2 - 12 * k} 18,9"), THROAT, 4)
        case Mood.ANGRY if k > 0.7:
            _draw_teeth(pen, "M0,-8 C14,-8 22,-3 24,9 C24,15 12,10 0,10")
        case Mood.ANGRY:
            pen.stroke(path("M-18,6 Q0,-7 18,6"), THROAT, 4.5)
        case Mood.SURPRISED:
            w, drop = 10 + 10 * k, 10 + 13 * k
            _draw_open_mouth(pen, f"M0,-11 C{w},-11 {w},{drop} 0,{drop}")
        case Mood.TIRED if k > 0.78:
            _draw_open_mouth(pen.at(0, 2, 8), "M0,-5 C14,-5 16,11 0,11", teeth=False)
        case Mood.TIRED:
            pen.stroke(path("M-13,3 Q0,0 13,5"), THROAT, 3.6)
        case Mood.GUILTY:
            pen.stroke(path(f"M-17,4 C-11,{-5 * k} -4,{-3 * k} 0,1 Q3,3 6,3"), THROAT, 3.6)
        case Mood.NERVOUS if k > 0.7:
            _draw_teeth(pen.at(0, 0, -5), "M0,-4 Q10,-4 18,-6 C28,-6 28,10 18,10 Q10,8 0,8")
        case Mood.NERVOUS:
            wobble = "M-20,4 Q-15,-4 -10,1 Q-5,6 0,1 Q5,-4 10,1 Q15,6 20,1"
            pen.stroke(path(wobble), THROAT, 3.6)
        case Mood.CONFIDENT:
            pen.stroke(path(f"M-17,-1 Q6,{5 + 6 * k} 22,{-3 - 7 * k}"), THROAT, 4)


def _draw_open_mouth(pen: Pen, right_half: str, teeth: bool = True) -> None:
    mouth = mirrored(right_half)
    floor = max(point.imag for point in mouth)
    layers = [(mouth, THROAT), (oval(0, floor + 1, 14, 9), TONGUE)]
    if teeth:
        layers.append((oval(0, -12, 34, 12 if mouth[0].imag > -10 else 7), WHITE))
    pen.fill_clipped(mouth, *layers)


def _draw_teeth(pen: Pen, right_half: str) -> None:
    mouth = mirrored(right_half)
    gaps = [(oval(x, 2, 0.6, 30), "#c9b8bc") for x in (-14, -5, 5, 14)]
    pen.fill_clipped(mouth, (mouth, WHITE), (oval(0, 2, 50, 0.7), "#c9b8bc"), *gaps)
    pen.stroke(mouth, THROAT, 2.6)


def _draw_drop(pen: Pen) -> None:
    pen.fill(mirrored("M0,-12 Q7,-1 7,4 C7,9 3,11 0,11"), WATER)
    pen.dot(-2.5, 4, 1.8, WHITE)

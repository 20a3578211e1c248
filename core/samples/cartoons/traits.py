"""Who is in each picture, and so which tags it has."""

import random
from dataclasses import dataclass
from enum import StrEnum

Mood = StrEnum("Mood", "HAPPY SAD ANGRY SURPRISED TIRED GUILTY NERVOUS CONFIDENT")
Hair = StrEnum("Hair", "BALD CROP QUIFF CURLS AFRO BUN BOB STRAIGHT WAVY")
Hat = StrEnum("Hat", "BEANIE BRIMMED")
Top = StrEnum("Top", "JUMPER STRIPES COLLAR JACKET")

TAGS = (*map(str, Mood), "glasses", "hat", "beard", "long hair", "earrings")
LONG_HAIR = (Hair.STRAIGHT, Hair.WAVY)
SHORT_HAIR = (Hair.BALD, Hair.CROP, Hair.QUIFF, Hair.CURLS)

SKINS = ("#ffdfc8", "#fbcfae", "#f2bd94", "#e2a676", "#cb8c5e", "#b0734a", "#935c3d")
DARK_HAIR = ("#2a2230", "#33262a", "#4a2e26", "#5e3826")
LIGHT_HAIR = ("#8a4b2a", "#c65d2e", "#dfa945", "#a9a7b3", "#7a4a78")
IRISES = ("#4a2c20", "#6b4226", "#35658f", "#3f7050")
CLOTHES = ("#e8604c", "#2a9d8f", "#34507e", "#eeae3c", "#7c64b8", "#4687cf", "#d45d86", "#4d8a5c")
BACKDROPS = ("#fbd9cc", "#fce7b2", "#cde9d8", "#c9e2f5", "#ded6f4", "#f8d3df", "#c5e8e8", "#ebe2d3")


@dataclass(frozen=True)
class Traits:
    mood: Mood
    intensity: float
    gaze: float
    tilt: float
    width: float
    jaw: float
    side: int
    skin: str
    iris: str
    hair: Hair
    hair_colour: str
    top: Top
    top_colour: str
    accent: str
    backdrop: str
    hat: Hat | None
    glasses: bool
    beard: bool
    earrings: bool

    @property
    def tags(self) -> set[str]:
        present = {
            self.mood.value: True,
            "glasses": self.glasses,
            "hat": self.hat is not None,
            "beard": self.beard,
            "long hair": self.hair in LONG_HAIR,
            "earrings": self.earrings,
        }
        return {tag for tag, shown in present.items() if shown}


def choose_traits(index: int) -> Traits:
    """Moods take turns, and looks are drawn apart from them so that none gives a mood away."""
    rng = random.Random(index)
    skin = rng.choice(SKINS)
    hair = rng.choice([*Hair, *LONG_HAIR, Hair.CROP, Hair.QUIFF])
    top_colour, accent = rng.sample(CLOTHES, 2)
    hat_fits = hair not in (Hair.AFRO, Hair.BUN, Hair.QUIFF, Hair.CURLS)
    return Traits(
        mood=list(Mood)[index % len(Mood)],
        intensity=rng.uniform(0.55, 1),
        gaze=rng.uniform(-1, 1),
        tilt=rng.uniform(-6, 6),
        width=rng.uniform(0.95, 1.05),
        jaw=rng.uniform(32, 44) + 12 * (hair in SHORT_HAIR),
        side=rng.choice((-1, 1)),
        skin=skin,
        iris=rng.choice(IRISES),
        hair=hair,
        # Light hair is too close in tone to the darker skins for the outline to read.
        hair_colour=rng.choice(DARK_HAIR if skin in SKINS[3:] else DARK_HAIR + LIGHT_HAIR),
        top=rng.choice(list(Top)),
        top_colour=top_colour,
        accent=accent,
        backdrop=rng.choice(BACKDROPS),
        hat=rng.choice(list(Hat)) if hat_fits and rng.random() < 0.28 else None,
        glasses=rng.random() < 0.24,
        beard=hair in SHORT_HAIR and rng.random() < 0.42,
        earrings=rng.random() < (0.08 if hair in SHORT_HAIR else 0.45),
    )

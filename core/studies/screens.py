"""Laying a round's rankings out on screens that say nothing of their conditions."""

import io
import random
from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum

from PIL import Image, ImageDraw

from beholder.core.judgment import Judgment
from beholder.core.studies.design import Design, Presentation

POOLED_SCREEN = 16


class Purpose(StrEnum):
    POOL = "pool"
    REPEAT = "repeat"
    """An image that an earlier screen had. Its first mark is the one that counts."""
    CHECK = "check"


@dataclass(frozen=True)
class Item:
    purpose: Purpose
    image: str | None = None
    expected: Judgment | None = None


def lay_out(
    rankings: Sequence[Sequence[str]], order: Sequence[int], design: Design
) -> list[list[Item]]:
    """`order` is that of the conditions, where they are shown one at a time."""
    if design.presentation is Presentation.SEPARATE:
        groups = [list(rankings[condition]) for condition in order]
    else:
        pool = list({image for ranking in rankings for image in ranking})
        random.shuffle(pool)
        count = max(-(-len(pool) // POOLED_SCREEN), 2 if design.repeats else 1)
        groups = [pool[start::count] for start in range(count)]
    groups = [group for group in groups if group] or [[]]
    earlier = sorted({image for group in groups[:-1] for image in group} - set(groups[-1]))
    for image in random.sample(earlier, min(design.repeats, len(earlier))):
        groups[-1].insert(random.randint(0, len(groups[-1])), image)

    screens, seen = [], set[str]()
    for group in groups:
        screens.append(
            [Item(Purpose.REPEAT if each in seen else Purpose.POOL, each) for each in group]
        )
        seen.update(group)
    for screen in random.choices(screens, k=design.attention_checks):
        # Never irrelevant, which one key gives to all that are left.
        expected = random.choice([Judgment.RELEVANT, Judgment.UNSURE])
        screen.insert(random.randint(0, len(screen)), Item(Purpose.CHECK, expected=expected))
    return screens


def check_picture(expected: Judgment) -> bytes:
    picture, encoded = Image.new("RGB", (320, 320), "#e9e6f7"), io.BytesIO()
    sign = "a tick" if expected is Judgment.RELEVANT else "a question\nmark"
    text = f"To show that\nyou are reading,\ngive this one\n{sign}."
    ImageDraw.Draw(picture).text(
        (160, 160), text, "#222", anchor="mm", align="center", font_size=36
    )
    picture.save(encoded, "JPEG", quality=90)
    return encoded.getvalue()

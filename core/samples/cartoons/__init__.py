"""A sample collection that needs no download: drawn faces whose tags are known."""

import csv
from pathlib import Path

from beholder.core.samples.cartoons.portrait import draw_portrait
from beholder.core.samples.cartoons.traits import TAGS, choose_traits


def draw_sample(folder: Path, count: int = 240) -> None:
    """Write `face_001.jpg`, ... and `tags.csv`. A smaller sample is a prefix of a larger one."""
    folder.mkdir(parents=True, exist_ok=True)
    rows = []
    for index in range(count):
        traits = choose_traits(index)
        name = f"face_{index + 1:03d}.jpg"
        draw_portrait(traits).save(folder / name, quality=90, subsampling=0)
        rows.append([name, *(int(tag in traits.tags) for tag in TAGS)])
    with (folder / "tags.csv").open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows([["file", *TAGS], *rows])

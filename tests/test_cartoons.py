import csv
from collections import Counter
from dataclasses import replace
from pathlib import Path

import pytest
from PIL import Image

from beholder.core.samples.cartoons import draw_sample
from beholder.core.samples.cartoons.portrait import draw_portrait
from beholder.core.samples.cartoons.traits import Hair, Hat, choose_traits

MOODS = ["happy", "sad", "angry", "surprised", "tired", "guilty", "nervous", "confident"]


@pytest.fixture(scope="module")
def sample(tmp_path_factory: pytest.TempPathFactory) -> Path:
    folder = tmp_path_factory.mktemp("cartoons") / "not" / "there"
    draw_sample(folder, 24)
    return folder


def read_tags(folder: Path) -> list[dict[str, str]]:
    return list(csv.DictReader((folder / "tags.csv").read_text().splitlines()))


def read_pictures(folder: Path) -> list[bytes]:
    return [file.read_bytes() for file in sorted(folder.glob("*.jpg"))]


def test_it_draws_as_many_distinct_pictures_as_asked(sample: Path) -> None:
    assert len(set(read_pictures(sample))) == 24
    with Image.open(sample / "face_024.jpg") as image:
        assert (image.format, image.size) == ("JPEG", (320, 320))


def test_a_smaller_sample_repeats_the_start_of_a_larger_one(sample: Path, tmp_path: Path) -> None:
    draw_sample(tmp_path, 8)
    assert read_pictures(tmp_path) == read_pictures(sample)[:8]
    assert read_tags(tmp_path) == read_tags(sample)[:8]


def test_every_picture_has_a_row_of_ones_and_zeros(sample: Path) -> None:
    rows = read_tags(sample)
    assert [row.pop("file") for row in rows] == sorted(file.name for file in sample.glob("*.jpg"))
    assert all({row[tag] for row in rows} == {"0", "1"} for tag in rows[0])


def test_each_face_has_one_mood_and_moods_are_balanced(sample: Path) -> None:
    moods = [tuple(mood for mood in MOODS if row[mood] == "1") for row in read_tags(sample)]
    assert Counter(moods) == {(mood,): 3 for mood in MOODS}


def test_whatever_is_tagged_is_also_drawn() -> None:
    plain = replace(
        choose_traits(0), hair=Hair.CROP, hat=None, glasses=False, beard=False, earrings=False
    )
    variants = {
        "glasses": replace(plain, glasses=True),
        "hat": replace(plain, hat=Hat.BEANIE),
        "beard": replace(plain, beard=True),
        "long hair": replace(plain, hair=Hair.WAVY),
        "earrings": replace(plain, earrings=True),
    }
    for tag, traits in variants.items():
        assert traits.tags - plain.tags == {tag}
        assert draw_portrait(traits).tobytes() != draw_portrait(plain).tobytes()

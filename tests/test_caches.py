"""What is lost from the cache is made again, and never passed over in silence."""

import shutil

import numpy as np
import pytest

from beholder.core.index.cache import VectorCache
from beholder.core.workflows.collections import collections, indexing, pictures
from beholder.pages.server.served import home
from tests.conftest import GUILTY, face

pytestmark = pytest.mark.usefixtures("cached")


@pytest.fixture
def folder(faces_folder, tmp_path):
    (tmp_path / "few").mkdir()
    for number in range(1, 5):
        shutil.copy(faces_folder / face(number), tmp_path / "few")
    indexing.add(home(), "few", tmp_path / "few")
    return tmp_path / "few"


def scores(beholder):
    home.cache_clear()
    results = beholder.json("search", "few", GUILTY, "--stage", 1)["results"]
    return {each["file"]: each["score"] for each in results}


@pytest.mark.parametrize(
    "damage",
    [
        lambda content: b"",
        lambda content: content[:1500],
        lambda content: bytes(len(content)),
        lambda content: content[:100] + b"one vector is overwritten" + content[125:],
        lambda content: content[7:],
    ],
)
def test_damaged_vectors_are_made_again(folder, beholder, empty_home, damage):
    before = scores(beholder)
    for file in (empty_home / "cache").glob("*.vectors"):
        file.write_bytes(damage(file.read_bytes()))
    assert scores(beholder) == pytest.approx(before, abs=0.01)


def test_lost_vectors_on_an_unplugged_drive_are_named_and_come_back(folder, beholder, empty_home):
    before = scores(beholder)
    away = folder.rename(folder.with_name("away"))
    folder.mkdir()  # The empty mount point.
    assert "no images" in beholder.error("add", "few", folder)
    assert scores(beholder) == before
    shutil.rmtree(empty_home / "cache")
    home.cache_clear()
    assert "Plug in its drive" in beholder.error("search", "few", GUILTY)
    away.replace(folder)
    assert scores(beholder) == pytest.approx(before, abs=0.01)


def test_a_damaged_thumbnail_is_made_again(folder):
    image = collections.images_by_path(collections.named(home(), "few"))[face(1)]
    whole = pictures.thumbnail(home(), image)
    home().thumbnail(image).write_bytes(whole[:500])
    assert pictures.thumbnail(home(), image) == home().thumbnail(image).read_bytes() == whole


def test_the_last_whole_record_of_a_key_stands(tmp_path):
    one, alike, absent = "ab" * 32, "ab" * 31 + "00", "ab" * 31 + "11"
    cache, file = VectorCache(tmp_path / "v", 3), tmp_path / "v"
    assert cache.find([one]).tolist() == [-1]
    for key, value in ((one, 1), (alike, 2), (one, 3), ("00" * 32, 4)):
        cache.add([key], np.full((1, 3), value))
        assert cache.read(cache.find([key])).tolist() == [[value] * 3]
    assert cache.find([alike, absent, one, one]).tolist() == [1, -1, 2, 2]
    file.write_bytes(file.read_bytes().replace(np.float16(3).tobytes(), b"!!"))
    assert cache.find([one]).tolist() == [0]
    file.unlink()
    assert cache.missing([one, one]) == [one]

"""Marks follow a picture through a change of metadata, and not through a change of pixels."""

import io
import shutil

import numpy as np
import pytest
from PIL import Image
from sqlalchemy import delete

from beholder.core.encoders import batches
from beholder.core.encoders.models import Model
from beholder.core.images import colours, decoding, identity
from beholder.core.workflows.collections import collections, indexes, indexing, pictures
from beholder.core.workflows.profiles import examples
from beholder.db.collection_models import Fingerprint
from beholder.pages.server.served import home
from tests.conftest import GUILTY, face
from tests.test_images import LINEAR_RGB

pytestmark = pytest.mark.usefixtures("cached")


@pytest.fixture
def save(faces_folder, tmp_path):
    """Saves a face in the folder `set`. Gives that folder."""

    def write(name, number=1, form="JPEG", rating=0, spot=None, **options):
        picture, exif = Image.open(faces_folder / face(number)), Image.Exif()
        picture.info.clear()
        if rating:
            exif[0x4746] = rating
            options |= {"exif": exif.tobytes(), "comment": f"{rating} stars"}
        if spot:
            picture.paste(spot, (100, 100, 108, 108))
        (tmp_path / "set").mkdir(exist_ok=True)
        picture.save(tmp_path / "set" / name, form, **options)
        return tmp_path / "set"

    return write


def images():
    return collections.images_by_path(collections.named(home(), "set"))


def forget_fingerprints():
    """As a home of format 0002 is after its upgrade."""
    with home().writing() as db:
        db.execute(delete(Fingerprint))


@pytest.mark.parametrize("is_older", [False, True])
@pytest.mark.parametrize("form", decoding.FORMATS)
def test_new_metadata_and_a_new_name_leave_the_image_the_same(save, mark, form, is_older):
    indexing.add(home(), "set", folder := save("a.jpg", form=form, rating=1))
    image = identity.file_hash(folder / "a.jpg")
    mark({"a.jpg": "yes"}, collection="set")
    if is_older:
        forget_fingerprints()
    save("b.jpg", form=form, rating=5, dpi=(300, 300))
    assert identity.file_hash(folder / "b.jpg") != image
    save("a.jpg", 2, form)
    done = indexing.add(home(), "set", folder)
    assert images()["b.jpg"] == image != images()["a.jpg"]
    assert (done.added, done.left) == (1, 0) and pictures.original(
        home(), image
    ) == folder / "b.jpg"


@pytest.mark.parametrize("form", ["JPEG", "PNG"])
def test_an_older_image_without_a_thumbnail_is_known_by_its_earlier_bytes(save, form):
    indexing.add(home(), "set", folder := save("a.jpg", form=form))
    before = images()
    forget_fingerprints()
    shutil.rmtree(home().cache / "thumbnails")
    indexing.add(home(), "set", save("a.jpg", form=form, rating=5))
    assert images() == before and identity.file_hash(folder / "a.jpg") != before["a.jpg"]


@pytest.mark.parametrize("is_older", [False, True])
@pytest.mark.parametrize("form", ["JPEG", "PNG"])
def test_other_pixels_are_another_image_and_the_refresh_says_so(
    save, mark, beholder, form, is_older
):
    indexing.add(home(), "set", folder := save("a.jpg", form=form))
    mark({"a.jpg": "yes"}, collection="set")
    if is_older:
        forget_fingerprints()
    said = beholder("add", "set", save("a.jpg", form=form, spot="blue"))
    assert "1 had marks, which are kept: a.jpg" in said
    assert images() == {"a.jpg": identity.file_hash(folder / "a.jpg")}


@pytest.mark.parametrize("form", ["JPEG", "PNG"])
def test_a_turn_or_a_colour_profile_changes_what_is_seen(save, form):
    turned = Image.Exif()
    turned[0x0112] = 6
    looks = ({}, {"exif": turned}, {"icc_profile": LINEAR_RGB})
    assert len({identity.fingerprint(save("a", form=form, **look) / "a") for look in looks}) == 3


def test_a_file_is_found_again_before_any_refresh(save, beholder):
    indexing.add(home(), "set", folder := save("a.jpg"))
    save("a.jpg", rating=5)
    shutil.rmtree(home().cache)
    home.cache_clear()
    assert pictures.original(home(), images()["a.jpg"]) == folder / "a.jpg"
    assert beholder.files("set", GUILTY, "--stage", 1) == ["a.jpg"]
    assert (
        examples.keep_upload(home(), "a.jpg", (folder / "a.jpg").read_bytes()) == images()["a.jpg"]
    )


def test_colours_that_were_misread_are_read_again(save, faces):
    for number in range(2, 10):
        save(f"{number}.jpg", number)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(colours, "coding", lambda image: None)
        indexing.add(home(), "set", folder := save("a.jpg", icc_profile=LINEAR_RGB))
    forget_fingerprints()

    def stored():
        index = indexes.index(collections.named(home(), "set"))
        thumbnail = Image.open(io.BytesIO(pictures.thumbnail(home(), images()["a.jpg"])))
        return index.spaces[Model.CLIP].vectors, np.mean(thumbnail)

    old, _ = stored()
    indexing.add(home(), "set", folder)
    new, brightness = stored()
    right = np.mean(decoding.open_picture(folder / "a.jpg", batches.DECODED_SIDE))
    assert abs(brightness - right) < 1
    assert (old != new).any(axis=1).tolist() == [False] * 8 + [True]

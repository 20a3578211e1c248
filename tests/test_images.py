import io
import zipfile

import numpy as np
import pytest
from PIL import Image

from core import limits
from core.embedding.cache import VectorCache
from core.errors import BeholderError
from core.images import decoding, uploads


@pytest.mark.parametrize(
    ("image", "form", "colour"),
    [
        *[(Image.new("RGB", (9, 9), "red"), form, (255, 0, 0)) for form in decoding.FORMATS],
        (Image.new("CMYK", (9, 9), (0, 255, 255, 0)), "JPEG", (255, 0, 0)),
        (Image.new("RGBA", (9, 9), (0, 0, 0, 0)), "PNG", (255, 255, 255)),
        (Image.new("I;16", (9, 9), 32768), "PNG", (128, 128, 128)),
    ],
)
def test_a_picture_keeps_its_colour_whatever_its_format_and_name(tmp_path, image, form, colour):
    image.save(tmp_path / "image.jpg", form)
    assert decoding.open_picture(tmp_path / "image.jpg", 9).getpixel((4, 4)) == pytest.approx(
        colour, abs=4
    )


def test_a_thumbnail_is_upright_and_has_no_metadata(tmp_path):
    exif = Image.Exif()
    exif[0x0112], exif[0x8825] = 6, {1: "N"}
    Image.new("RGB", (40, 20)).save(tmp_path / "a.jpg", exif=exif, comment="home")
    small = decoding.jpeg(decoding.open_picture(tmp_path / "a.jpg", 256), 256)
    assert Image.open(io.BytesIO(small)).size == (20, 40)
    assert b"Exif" not in small and b"home" not in small


def test_too_many_pixels_are_refused(tmp_path):
    Image.new("1", (15_000, 15_000)).save(tmp_path / "a.png")
    with pytest.raises(BeholderError, match="megapixels"):
        decoding.open_picture(tmp_path / "a.png", 256)


def zipped(*names):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        for name in names:
            archive.writestr(name, name)
    return "photos.ZIP", packed


def test_an_upload_stays_in_its_folder_and_overwrites_nothing(tmp_path):
    archive = zipped("../../a.jpg", "/b.jpg", "C:\\c\\d.jpg", "__MACOSX/._a.jpg", "run.sh")
    uploads.unpack([archive, ("a.jpg", io.BytesIO())], tmp_path / "deep/in")
    stored = {str(path.relative_to(tmp_path / "deep/in")) for path in tmp_path.rglob("*.*")}
    assert stored == {"a.jpg", "a (2).jpg", "b.jpg", "c/d.jpg"}


def test_a_refused_upload_leaves_nothing(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "ZIP_BYTES", 8)
    for bad, says in (
        (zipped("a.jpg", "b.jpg"), "more than"),
        (("x.zip", io.BytesIO(b"x")), "damaged"),
    ):
        with pytest.raises(BeholderError, match=says):
            uploads.unpack([("c.jpg", io.BytesIO()), bad], tmp_path / "in")
    assert not list(tmp_path.rglob("*"))


def test_a_write_cut_short_shifts_no_vector(tmp_path):
    keys, vectors = [f"{n:02}" + "00" * 31 for n in range(3)], np.arange(12.0).reshape(3, 4)
    VectorCache(tmp_path / "v", 4).add(keys[:2], vectors[:2])
    (tmp_path / "v").write_bytes((tmp_path / "v").read_bytes()[:-3])
    cache = VectorCache(tmp_path / "v", 4)
    assert cache.missing(keys) == keys[1:]
    cache.add(keys[1:], vectors[1:])
    assert (cache.read(cache.find(keys)) == vectors).all()

import io
import zipfile

import numpy as np
import pytest
from PIL import Image

from core import limits
from core.embedding.cache import VectorCache
from core.errors import BeholderError
from core.images import decoding, folders, uploads


@pytest.mark.parametrize(
    ("image", "form", "colour"),
    [
        *[(Image.new("RGB", (9, 9), "red"), form, (255, 0, 0)) for form in decoding.FORMATS],
        (Image.new("CMYK", (9, 9), (0, 255, 255, 0)), "JPEG", (255, 0, 0)),
        (Image.new("RGBA", (9, 9), (0, 0, 0, 0)), "PNG", (255, 255, 255)),
        (Image.new("RGB", (9, 9), "red").quantize(), "PNG", (255, 0, 0)),
        (Image.new("F", (9, 9), 1.02), "TIFF", (255, 255, 255)),
        (Image.new("I;16", (9, 9), 1000), "TIFF", (249, 249, 249)),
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


@pytest.mark.parametrize("form", ["JPEG", "PNG", "WEBP", "HEIF", "AVIF", "TIFF"])
def test_a_picture_is_turned_once_whatever_its_format(tmp_path, form):
    lying, exif = Image.new("RGB", (64, 32), "blue"), Image.Exif()
    lying.paste("red", (0, 0, 32, 32))
    exif[0x0112] = 6
    lying.save(tmp_path / "a", form, exif=exif.tobytes())
    upright = decoding.open_picture(tmp_path / "a", 256)
    assert upright.size == (32, 64) and upright.getpixel((16, 8))[0] > 200


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize("form", decoding.FORMATS)
def test_a_damaged_file_gives_a_picture_or_a_reason(tmp_path, form):
    exif, random, outcomes = Image.Exif(), np.random.default_rng(0), set()
    exif[0x0112] = 6
    Image.radial_gradient("L").resize((40, 30)).save(
        path := tmp_path / "a", form, exif=exif.tobytes()
    )
    whole = np.fromfile(path, np.uint8)
    for _ in range(60):
        damaged = whole.copy()
        damaged[random.integers(min(len(whole), 400), size=2)] = random.integers(8, size=2)
        damaged.tofile(path)
        try:
            outcomes.add(decoding.open_picture(path, 256).mode)
        except BeholderError:
            outcomes.add("refused")
    assert "refused" in outcomes and outcomes <= {"refused", "RGB"}


def test_images_are_found_under_any_name_but_another_kinds(tmp_path):
    for name in ("照片.JPEG", "download", "a.jpg_large", "._b.jpg", "c.pdf"):
        Image.new("RGB", (4, 4)).save(tmp_path / name, "PNG")
    (tmp_path / "README").write_text("No image")
    found = sorted(folders.image_paths(tmp_path, apart_from=tmp_path / "cache"))
    assert found == ["a.jpg_large", "download", "照片.JPEG"]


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


def test_a_zip_from_a_mac_keeps_its_accents(tmp_path):
    with zipfile.ZipFile(packed := io.BytesIO(), "w") as archive:
        archive.writestr("caf__.jpg", "")
    unflagged = packed.getvalue().replace(b"__", "é".encode())
    uploads.unpack([("a.zip", io.BytesIO(unflagged))], tmp_path / "in")
    assert (tmp_path / "in/café.jpg").exists()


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

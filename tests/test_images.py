import io
import struct
import subprocess
import sys
import zipfile
from pathlib import Path

import numpy as np
import pillow_heif
import pytest
from PIL import Image, ImageDraw

from beholder.core import limits
from beholder.core.errors import BeholderError
from beholder.core.images import decoding, folders, uploads
from beholder.core.index.cache import VectorCache

pillow_heif.register_heif_opener()  # To write HEIC.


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


def profile(space, tags):
    """A small ICC profile."""
    white = struct.pack(">3i", 63190, 65536, 54061)
    start, index, data = 132 + 12 * (len(tags) + 1), b"", b""
    for name, value in ({b"wtpt": b"XYZ \0\0\0\0" + white} | tags).items():
        index += name + struct.pack(">II", start + len(data), len(value))
        data += value
    head = struct.pack(
        ">I4xI4s4s4s12x4s28x", start + len(data), 0x2100000, b"mntr", space, b"XYZ ", b"acsp"
    )
    return (head + white).ljust(128, b"\0") + struct.pack(">I", len(tags) + 1) + index + data


LINEAR = b"curv" + bytes(8)
LINEAR_GREY = profile(b"GRAY", {b"kTRC": LINEAR})
LINEAR_RGB = profile(
    b"RGB ",
    {c + b"TRC": LINEAR for c in (b"r", b"g", b"b")}
    | {
        name: b"XYZ \0\0\0\0" + struct.pack(">3i", *xyz)
        for name, xyz in {
            b"rXYZ": (28578, 14581, 912),
            b"gXYZ": (25241, 46981, 6362),
            b"bXYZ": (9376, 3972, 46799),
        }.items()
    },
)


def seen(path):
    return np.asarray(decoding.open_picture(path, 256), int)


@pytest.mark.parametrize(
    ("mode", "form"),
    [("RGB", form) for form in decoding.FORMATS[:6]]
    + [("RGBA", "PNG"), ("P", "PNG"), ("L", "JPEG")],
)
def test_a_colour_profile_is_applied(tmp_path, mode, form):
    grey = Image.new("RGB", (16, 16), (51, 51, 51)).convert(mode)
    grey.save(tmp_path / "a", form, icc_profile=LINEAR_GREY if mode == "L" else LINEAR_RGB)
    assert seen(tmp_path / "a")[8, 8] == pytest.approx(
        [124] * 3, abs=3
    )  # A fifth of white's light.


@pytest.mark.parametrize(
    ("primaries", "transfer", "stored", "shown"),
    [(12, 13, (234, 51, 35), (255, 0, 0)), (9, 16, (108, 108, 108), (124, 124, 124))],
)
def test_a_heic_in_display_p3_or_hdr_is_converted(tmp_path, primaries, transfer, stored, shown):
    coded = {"color_primaries": primaries, "transfer_characteristics": transfer}
    Image.new("RGB", (16, 16), stored).save(tmp_path / "a", "HEIF", quality=100, **coded)
    assert seen(tmp_path / "a")[8, 8] == pytest.approx(shown, abs=10)


@pytest.mark.parametrize(
    ("kind", "start", "step", "outlier"),
    [
        ("u2", 29000, 2, 29000),
        ("u2", 0, 4, 65535),
        ("f4", -30, 0.1, np.nan),
        ("f4", 0, 1e-5, -9999),
    ],
)
def test_measurements_are_stretched_over_their_range(tmp_path, kind, start, step, outlier):
    ramp = np.asarray(Image.linear_gradient("L"), float)
    levels = (start + step * ramp).astype(kind)
    levels[:, :4] = outlier
    Image.fromarray(levels).save(tmp_path / "a.tif")
    assert seen(tmp_path / "a.tif")[:, 9, 0] == pytest.approx(ramp[:, 9], abs=5)


@pytest.mark.parametrize(("mode", "ink"), [("RGBA", "white"), ("LA", "white"), ("RGBA", "black")])
def test_a_logo_stands_out_from_its_ground(tmp_path, mode, ink):
    logo = Image.new(mode, (1500, 1500))
    ImageDraw.Draw(logo).circle((750, 750), 500, ink)
    logo.save(tmp_path / "a.png")
    assert np.ptp(seen(tmp_path / "a.png")) > 100


@pytest.mark.parametrize("options", [{}, {"progressive": True}, {"restart_marker_rows": 1}])
def test_a_jpeg_may_lack_its_end_marker_but_no_pixel(faces_folder, tmp_path, options):
    Image.open(next(faces_folder.glob("*.jpg"))).save(path := tmp_path / "a.jpg", **options)
    whole, pixels = path.read_bytes(), seen(path)
    for missing in (1, 2):
        path.write_bytes(whole[:-missing])
        assert (seen(path) == pixels).all()
    for share in (0.3, 0.5, 0.7, 0.9, 0.98):
        path.write_bytes(whole[: int(share * len(whole))])
        with pytest.raises(BeholderError, match="cannot be read"):
            seen(path)


def test_reading_images_leaves_pillow_and_warnings_as_they_were(tmp_path):
    Image.new("1", (14_000, 14_000)).save(tmp_path / "a.png")  # Past Pillow's own limit.
    Image.new("RGB", (9, 9)).save(tmp_path / "b.heic")
    script = f"""
import pathlib, warnings, numpy
from PIL import Image
state = lambda: (Image.MAX_IMAGE_PIXELS, list(warnings.filters), "HEIF" in Image.OPEN)
before = state()
from beholder.core.images.decoding import open_picture
for path in pathlib.Path({str(tmp_path)!r}).glob("?.*"):
    print(open_picture(path, 256).size)
assert state() == before
"""
    said = subprocess.check_output([sys.executable, "-c", script], cwd=Path(__file__).parents[1])
    assert sorted(said.splitlines()) == [b"(700, 700)", b"(9, 9)"]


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


@pytest.mark.parametrize(
    ("name", "encoding"),
    [
        ("café.jpg", "utf-8"),
        ("Größe.jpg", "cp437"),
        ("Фото/кот.jpg", "cp866"),
        ("写真/表.jpg", "cp932"),
    ],
)
def test_a_zip_keeps_its_names_from_any_system(tmp_path, name, encoding):
    written = name.encode(encoding)
    with zipfile.ZipFile(packed := io.BytesIO(), "w") as archive:
        archive.writestr("_" * len(written), "")
    unflagged = packed.getvalue().replace(b"_" * len(written), written)
    uploads.unpack([("a.zip", io.BytesIO(unflagged))], tmp_path / "in")
    assert (tmp_path / "in" / name).exists()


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

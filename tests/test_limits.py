"""Input past a limit is refused by a process that has little memory and time."""

import struct
import subprocess
import sys
import zipfile
from pathlib import Path

import openpyxl
import pytest
from PIL import Image

from beholder.core import limits

pytestmark = [
    pytest.mark.sqlite,
    pytest.mark.skipif(sys.platform != "linux", reason="Needs Linux."),
]

CAPPED = ("prlimit", "--data=1000000000", "--cpu=20")
TABLE = "from beholder.core.tables.reading import FILE, read_table; read_table(path, FILE)"
IMAGE = "from beholder.core.images.decoding import open_picture; open_picture(path, 256)"
UPLOAD = """from beholder.core.images.uploads import unpack
unpack([('a.zip', path.open('rb'))], Path('in'))"""
QUERY = "from beholder.core.workflows.search.context import Search; Search('a', path.read_text())"


def many_pixels(path):
    Image.new("1", (20_000, 20_000)).save(path, "PNG")


def costly_pixels(path):
    Image.new("L", (16, 16)).save(path, "WEBP", lossless=True)
    content = path.read_bytes()
    path.write_bytes(content[:21] + struct.pack("<I", 9_999 << 14 | 9_999) + content[25:])


def many_bytes(path):
    with path.open("wb") as file:
        file.truncate(50 * limits.TABLE_BYTES)


def many_rows(path):
    path.write_text("file,mark\n" + "a,1\n" * 10 * limits.TABLE_ROWS)


def many_cells(path):
    path.write_text("file,mark\n" + "ab," * 2 * limits.TABLE_CELLS)


def wide_header(path):
    path.write_text("file,mark" + ",x" * 100_000 + "\n" + "a,1\n" * 100_000)


def packed_workbook(path):
    openpyxl.Workbook().save(path)
    with zipfile.ZipFile(path, "a", zipfile.ZIP_DEFLATED, compresslevel=1) as book:
        book.writestr("xl/sharedStrings.xml", bytes(limits.TABLE_BYTES))


def many_files(path):
    with zipfile.ZipFile(path, "w") as archive:
        for number in range(limits.ZIP_FILES + 1):
            archive.writestr(f"{number}.jpg", b"")


def large_contents(path):
    with zipfile.ZipFile(path, "w") as archive:
        for number in range(10):
            archive.writestr(f"{number}.jpg", b"1234567")
    path.write_bytes(
        path.read_bytes().replace(struct.pack("<II", 7, 7), struct.pack("<II", 7, 2**31))
    )


def long_text(path):
    path.write_text("a dog " * 1_000_000)


def test_the_largest_pictures_are_decoded_at_once_in_little_memory(tmp_path):
    Image.new("RGBA", (14_400, 14_400), (200, 30, 30, 128)).save(
        tmp_path / "a.png", compress_level=1
    )
    script = f"""
import concurrent.futures, pathlib
from beholder.core.images.decoding import open_picture
with concurrent.futures.ThreadPoolExecutor(2) as pool:
    list(pool.map(open_picture, [pathlib.Path({str(tmp_path / "a.png")!r})] * 2, [336, 1200]))
print(pathlib.Path("/proc/self/status").read_text().split("VmHWM:")[1].split()[0])
"""
    peak = subprocess.check_output([sys.executable, "-c", script], cwd=Path(__file__).parents[1])
    assert int(peak) < 1_200_000


@pytest.mark.parametrize(
    ("write", "read", "says"),
    [
        (many_pixels, IMAGE, "210 megapixels"),
        (costly_pixels, IMAGE, "71 megapixels"),
        (many_bytes, TABLE, "200 MB"),
        (many_rows, TABLE, "2,000,000 rows"),
        (many_cells, TABLE, "25,000,000 cells"),
        (wide_header, TABLE, "25,000,000 cells"),
        (packed_workbook, TABLE, "200 MB"),
        (many_files, UPLOAD, "250,000 files"),
        (large_contents, UPLOAD, "20 GB"),
        (long_text, QUERY, "1,000"),
    ],
)
def test_too_much_is_refused_with_its_limit(tmp_path, monkeypatch, write, read, says):
    write(path := tmp_path / ("a.xlsx" if write is packed_workbook else "a.csv"))
    monkeypatch.setenv("PYTHONPATH", str(Path(__file__).parents[1]))
    monkeypatch.setenv("OPENBLAS_NUM_THREADS", "1")
    script = f"from pathlib import Path; path = Path({path.name!r}); {read}"
    failed = subprocess.run(
        [*CAPPED, sys.executable, "-c", script], cwd=tmp_path, capture_output=True, text=True
    )
    last = failed.stderr.strip().splitlines()[-1]
    assert last.startswith("beholder.core.errors.BeholderError") and says in last
    path.unlink()

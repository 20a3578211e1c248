from pathlib import Path

import openpyxl
import pytest

from core.errors import BeholderError
from core.tables.marks import read_marks
from core.tables.matching import Files
from core.workflows import profiles
from tests.conftest import GUILTY, face

FILES = Files(["dogs/café.jpg", "dogs/1.jpg", "cats/1.jpg", "=a, b.jpg"], Path("/photos"))
CLEAN = 'file,mark\ndogs/café.jpg,relevant\ncats/1.jpg,irrelevant\n"=a, b.jpg",unsure\n'
EXPECTED = [("dogs/café.jpg", "relevant"), ("cats/1.jpg", "irrelevant"), ("=a, b.jpg", "unsure")]


def read(tmp_path, text, encoding="utf-8"):
    (tmp_path / "marks.csv").write_bytes(text.encode(encoding))
    return read_marks(tmp_path / "marks.csv", FILES)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        "My marks, June\r\n\r\n" + CLEAN.replace("\n", "\r\n,\r\n"),
        "Mark;File Name;Note\nYES;CAFÉ.JPG;x\n-1;.\\cats\\1.jpg\n;dogs/1.jpg\n?;'=a, b.jpg",
        "file\tlabel\nC:\\Me\\dogs\\café.jpg\t1,0\n /me/cats/1.jpg \tFALSE\n=a, b.jpg\tNot sure\n",
    ],
)
def test_a_table_as_people_save_it_reads_like_a_clean_one(tmp_path, text, encoding):
    assert read(tmp_path, text, encoding) == EXPECTED


def test_a_workbook_is_read_from_the_sheet_that_has_the_table(tmp_path):
    book = openpyxl.Workbook()
    sheet = book.create_sheet()
    for row in (["Title"], [], ["File", "Mark"], ["café.jpg", True], ["cats/1.jpg", 0]):
        sheet.append(row)
    book.save(tmp_path / "marks.xlsx")
    assert read_marks(tmp_path / "marks.xlsx", FILES) == EXPECTED[:2]
    book.copy_worksheet(sheet)
    book.save(tmp_path / "marks.xlsx")
    with pytest.raises(BeholderError, match="two sheets"):
        read_marks(tmp_path / "marks.xlsx", FILES)


@pytest.mark.parametrize(
    ("text", "says"),
    [
        (CLEAN + "\n1.jpg,yes", "line 6: 1.jpg could be cats/1.jpg or dogs/1.jpg"),
        (CLEAN + "birds/1.jpg,yes", "line 5: The collection has no image birds/1.jpg"),
        (CLEAN + "dogs/1.jpg,good", 'line 5: "good" is not a mark'),
        ("dogs/1.jpg,yes", "no header row with `file` and `mark`"),
        ("file,mark,mark\ndogs/1.jpg,yes,no", "two columns named `mark`"),
        ("file,mark\n", "no marks"),
    ],
)
def test_a_bad_table_is_refused_with_its_cause(tmp_path, text, says):
    with pytest.raises(BeholderError, match=says):
        read(tmp_path, text)


def test_an_import_is_whole_or_nothing_and_twice_changes_nothing(faces, mark, beholder, tmp_path):
    (tmp_path / "bad.csv").write_text(f"file,mark\n{face(1)},yes\nmissing.jpg,no")
    assert "line 3" in beholder.error(
        "mark", "faces", GUILTY, tmp_path / "bad.csv", "--user", "ann"
    )
    assert profiles.find("ann", GUILTY) is None
    assert "2 new" in mark({face(1): "yes", face(2): "no"})
    assert "0 new" in mark({face(1): "yes", face(2): "no"})

import shutil
from pathlib import Path

import numpy as np
import openpyxl
import pytest
from PIL import Image

from beholder.core.encoders.models import Model
from beholder.core.errors import BeholderError
from beholder.core.index.ready import read_vectors
from beholder.core.tables.concepts import read_concepts
from beholder.core.tables.facts import published_tables, read_facts
from beholder.core.tables.marks import read_marks
from beholder.core.tables.matching import Files
from beholder.core.tables.reading import read_text
from beholder.core.tables.writing import csv_bytes
from beholder.core.workflows.collections import collections, indexing
from beholder.core.workflows.profiles import profiles
from beholder.pages.server.served import home
from tests.conftest import GUILTY, face

FILES = Files(["dogs/café.jpg", "dogs/1.jpg", "cats/1.jpg", "=a, b.jpg"], Path("/photos"))
CLEAN = 'file,mark\ndogs/café.jpg,relevant\ncats/1.jpg,irrelevant\n"=a, b.jpg",unsure\n'
EXPECTED = [("dogs/café.jpg", "relevant"), ("cats/1.jpg", "irrelevant"), ("=a, b.jpg", "unsure")]


def read(tmp_path, text, encoding="utf-8", **whose):
    (tmp_path / "marks.csv").write_bytes(text.encode(encoding))
    return read_marks(tmp_path / "marks.csv", FILES, **whose)[0]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        "My marks, June\r\n\r\n" + CLEAN.replace("\n", "\r\n,\r\n"),
        "Mark;File Name;Note\nYES;CAFÉ.JPG;x\n-1;.\\cats\\1.jpg\n;dogs/1.jpg\n?;'=a, b.jpg",
        "file\tlabel\nC:\\Me\\dogs\\café.jpg\t1,0\n c:/me/cats/1.jpg \tFALSE\n"
        "C:\\Me\\=a, b.jpg\tNot sure\n",
    ],
)
def test_a_table_as_people_save_it_reads_like_a_clean_one(tmp_path, text, encoding):
    assert read(tmp_path, text, encoding) == EXPECTED


@pytest.mark.parametrize(
    ("words", "encoding"),
    [
        ("海滩 狗", "utf-8"),
        ("海滩 汽车 森林 城市 夜晚", "gbk"),
        ("ねこ くるま 夜景 笑顔 カメラ", "cp932"),
        ("пляж собака", "cp1251"),
        ("forêt plage", "cp1252"),
        ("café", "cp1252"),
        ("niño", "cp1252"),
    ],
)
def test_words_are_read_as_they_were_saved(tmp_path, words, encoding):
    text = "file,place\n" + "".join(f"{n:06}.jpg,{w}\n" for n, w in enumerate(words.split() * 15))
    (tmp_path / "t.csv").write_bytes(text.encode(encoding))
    assert read_text(tmp_path / "t.csv") == text


def test_a_file_that_is_not_text_is_refused(faces_folder):
    with pytest.raises(BeholderError, match="not text"):
        read_text(faces_folder / face(1))


def test_a_workbook_is_read_from_the_sheet_that_has_the_table(tmp_path):
    book = openpyxl.Workbook()
    sheet = book.create_sheet()
    for row in (["Title"], [], ["File", "Mark"], ["café.jpg", True], ["cats/1.jpg", 0]):
        sheet.append(row)
    book.save(tmp_path / "marks.xlsx")
    assert read_marks(tmp_path / "marks.xlsx", FILES)[0] == EXPECTED[:2]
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
        (CLEAN + "dogs/1.jpg,x", 'line 5: "x" could be a tick or a cross'),
        (CLEAN + "dogs/1.jpg,0,5", "line 5: it has 3 cells for 2 columns"),
        ('file,mark,note\ndogs/1.jpg,1,"big\ncats/1.jpg,0,\n', "line 2: a cell runs on"),
        ('file,mark,note\ndogs/1.jpg,1,"big\ncats/1.jpg,0,"a, b"\n', "line 2: a cell runs on"),
        (CLEAN + "café.jpg,no", "line 5: café.jpg and dogs/café.jpg could both be"),
        ("file,mark\na/cats/1.jpg,1\nb/dogs/1.jpg,0", "line 2: Both a/ and b/ could be"),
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
    assert profiles.find(home(), "ann", GUILTY) is None
    assert "2 new" in mark({face(1): "yes", face(2): "no"})
    assert "0 new" in mark({face(1): "yes", face(2): "no"})


def test_a_note_of_several_lines_is_one_cell(tmp_path):
    text = 'note;file;mark\n"one,\ntwo" ;dogs/café.jpg;1\n"""so""\n";cats/1.jpg;0\n'
    assert read(tmp_path, text) == EXPECTED[:2]


def test_only_the_rows_of_the_given_user_and_concept_count(tmp_path):
    text = "user,concept,file,mark\nann,cute,cats/1.jpg,0\nbo,other,dogs/1.jpg,1\n"
    assert read(tmp_path, text, concept="cute", user="Ann") == [EXPECTED[1]]
    with pytest.raises(BeholderError, match=r"1 row of another user than bo \(line 2\)"):
        read(tmp_path, text, concept="cute", user="bo")


def test_a_hash_overrules_the_files_name(tmp_path):
    images = {"0.jpg": "a" * 64, "1.jpg": "b" * 64}
    rows = [("0.jpg", "c" * 64, "no", "other"), ("0.jpg", "b" * 64, "yes", "other")]
    (tmp_path / "m.csv").write_bytes(csv_bytes(["file", "image", "mark", "collection"], rows))
    marks = read_marks(tmp_path / "m.csv", Files(images, tmp_path, images), collection="mine")
    assert marks == ([("1.jpg", "relevant")], ["Left out 1 row about other images (line 2)."])


def test_a_name_like_a_formula_is_written_as_the_same_path(tmp_path):
    text = csv_bytes(["file", "mark", "note"], [("=a, b.jpg", "unsure", "=1")]).decode()
    assert '"./=a, b.jpg",unsure,\'=1' in text and read(tmp_path, text) == EXPECTED[2:]


@pytest.fixture
def splits(faces_folder, tmp_path):
    """The files of ds/first, beside a folder with the same names and a smaller copy of itself."""
    for folder, start in (("first", 1), ("second", 3)):
        (tmp_path / "ds" / folder).mkdir(parents=True)
        for n in range(2):
            shutil.copy(faces_folder / face(start + n), tmp_path / f"ds/{folder}/{n}.jpg")
    (tmp_path / "ds/small").mkdir()
    Image.open(faces_folder / face(1)).resize((100, 100)).save(tmp_path / "ds/small/0.jpg")
    return Files(["0.jpg", "1.jpg"], tmp_path / "ds/first")


@pytest.mark.parametrize(
    ("own", "other"),
    [
        (["first/0.jpg", "1.jpg"], ["second/0.jpg", "third/1.jpg"]),
        (["/content/first/0.jpg"], ["/content/third/0.jpg", "/content/third/1.jpg"]),
        (["D:\\ds\\first\\0.JPG"], ["D:\\old\\first\\1.jpg"]),
        (["0.jpg"], ["third/1.jpg"]),
        ([], ["second/0.jpg"]),
        ([], ["/content/ds/second/1.jpg"]),
        (["small/0.jpg"], []),
        (["/content/renamed/0", "/content/renamed/1"], []),
        (["/data/upload/3/1a2b3c4d-0.jpg", "/data/local-files/?d=first/%31.jpg"], []),
        (["s3://bucket/0.jpg", "s3://bucket/%31.jpg?signed=yes"], []),
    ],
)
def test_only_rows_from_the_collections_folder_land(splits, own, other):
    matches = splits.match([*other, *own])
    assert matches.paths == {name: f"{n}.jpg" for n, name in enumerate(own)}
    assert not matches.doubts


def test_another_split_is_told_by_its_name_when_it_is_not_here():
    assert not Files(["0.jpg"], Path("/nowhere/train")).match(["val/0.jpg"]).paths


def test_an_absolute_path_in_the_collection_is_taken_as_it_is(tmp_path):
    files = Files(["0.jpg", "a/0.jpg", "1.jpg"], tmp_path / "a")
    own, gone = str(tmp_path / "a/0.jpg"), str(tmp_path / "a/gone/1.jpg")
    assert files.match([own, gone]).paths == {own: "0.jpg"}


def test_a_table_beside_images_is_about_those(splits, tmp_path):
    table = tmp_path / "ds/second/tags.csv"
    table.write_text("file,hat\n0.jpg,1\n")
    with pytest.raises(BeholderError, match=r"0\.jpg is in another folder"):
        read_facts(table, splits)
    both = Files(["first/0.jpg", "second/0.jpg"], tmp_path / "ds")
    assert list(read_facts(table, both)[0]) == ["second/0.jpg"]


def test_vectors_of_another_folder_are_left_out_and_counted(splits, tmp_path):
    def ready(*files):
        np.savez(tmp_path / "v.npz", files=files, vectors=np.eye(len(files), 512))
        return read_vectors(tmp_path / "v.npz", Model.CLIP, splits)

    found = ready("first/0.jpg", "second/0.jpg", "second/1.jpg")
    assert found.rows == {"0.jpg": 0} and "2 rows about other images" in found.notices[0]
    with pytest.raises(BeholderError, match="two different vectors"):
        ready("0.jpg", "0.jpg")


def test_known_labels_follow_a_column_of_marks(tmp_path):
    rows = "dog,dogs/1.jpg,relevant\ndog,cats/1.jpg,irrelevant\ndog,café.jpg,\ndog,9.jpg,1"
    (tmp_path / "c.csv").write_text(f"concept,file,label\n{rows}", "utf-8")
    relevant, notices = read_concepts(tmp_path / "c.csv", FILES)
    assert relevant == {"dog": {"dogs/1.jpg"}}
    assert notices == [
        "Left out 1 row without a mark (line 4).",
        "Left out 1 row about other images (line 5).",
    ]


def test_tags_are_read_as_other_tools_write_them_and_the_rest_is_named(tmp_path):
    (tmp_path / "t.csv").write_text(
        "filepath,tags,label,text,hat,width\n"
        'dogs/1.jpg,"dog, beach",2,A dog,x,640\n'
        "cats/1.jpg,['cat'],0\nbirds/1.jpg,bird,1,A bird,,480\n"
    )
    facts, notices = read_facts(tmp_path / "t.csv", FILES)
    dog = facts["dogs/1.jpg"]
    assert (dog.tags, dog.captions) == ({"hat": True}, ["A dog"])
    assert dog.classes == {"tags": ["dog", "beach"], "label": ["2"]}
    assert facts["cats/1.jpg"].classes == {"tags": ["cat"], "label": ["0"]}
    for notice, part in zip(notices, ["(line 4)", "(line 3)", "width"], strict=True):
        assert part in notice
    (tmp_path / "t.csv").write_text("file,hat\ndogs/1.jpg,y\ncats/1.jpg,x\n")
    with pytest.raises(BeholderError, match="line 3"):
        read_facts(tmp_path / "t.csv", FILES)


@pytest.mark.parametrize(
    ("images", "table"),
    [
        ("Img/img_align_celeba", "Anno/list_attr_celeba.txt"),
        ("img_align_celeba/img_align_celeba", "list_attr_celeba.csv"),
        ("Flickr8k_Dataset/Flicker8k_Dataset", "Flickr8k_text/Flickr8k.token.txt"),
    ],
)
def test_a_data_sets_image_folder_finds_its_table(tmp_path, images, table):
    (tmp_path / images).mkdir(parents=True)
    (tmp_path / table).parent.mkdir(exist_ok=True)
    (tmp_path / table).touch()
    assert list(published_tables(tmp_path / images)) == [tmp_path / table]


@pytest.mark.parametrize("later", [None, "file,new,hat\n0.jpg,1,1\n1.jpg,1,perhaps"])
def test_tags_stay_while_their_table_cannot_be_read(cached, splits, tmp_path, later):
    table = tmp_path / "mine.csv"
    table.write_text("file,hat,breed\n0.jpg,1,pug\n1.jpg,0,pug")
    indexing.add(home(), "set", tmp_path / "ds/first", tags_file=table)
    table.write_text(later) if later else table.unlink()
    (unused,) = indexing.add(home(), "set", tmp_path / "ds/first").unused
    assert "mine.csv" in unused and "Earlier tags are kept" in unused
    assert collections.tags(collections.named(home(), "set")).counts == {"hat": 1, "pug": 2}

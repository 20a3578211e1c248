"""A labelling says what its export holds, and an audit measures only the model that drew it."""

import csv
import io
import shutil
import zipfile
from collections import Counter

import pytest

from beholder.core.judgment import Judgment
from beholder.core.workflows.collections import indexing
from beholder.core.workflows.profiles import label_exports, marking, profiles
from beholder.core.workflows.profiles.labelling import Labelling
from beholder.core.workflows.search.context import Context
from beholder.pages.server.served import home
from tests.conftest import GUILTY, face

LABEL = ("label", "own", GUILTY, "--user", "ann", "--out")


@pytest.fixture(autouse=True)
def folder(cached, faces_folder, tmp_path, mark, tagged):
    """The faces, with second copies of a marked one and of two others."""
    own = shutil.copytree(faces_folder, tmp_path / "own")
    for number in (1, 60, 61):
        shutil.copy(own / face(number), own / f"second_{number}.jpg")
    indexing.add(home(), "own", own)
    mark({face(n): face(n) in tagged["beard"] for n in range(1, 21)}, collection="own")
    return own


def labelling():
    return Labelling(Context.of_profile(home(), "own", GUILTY, "ann"))


def kinds(table):
    return Counter((row["source"], row["label"]) for row in csv.DictReader(table.open()))


def test_the_concepts_threshold_applies_unless_a_run_gives_another(beholder, tmp_path):
    profiles.set_threshold(profiles.require(home(), "ann", GUILTY), 1)
    for option, relevant in ((["--threshold", 0], 78), ([], 0)):
        beholder(*LABEL, tmp_path / "a.csv", *option)
        assert kinds(tmp_path / "a.csv")["prediction", "relevant"] == relevant


def test_the_summary_counts_copies_as_the_export_does(beholder, tmp_path):
    said, rows = beholder(*LABEL, tmp_path / "a.csv"), kinds(tmp_path / "a.csv")
    assert f"You marked 21 images, {rows['mark', 'relevant']} as relevant" in said
    assert f"other 78, the model calls {rows['prediction', 'relevant']} relevant" in said


def test_images_that_left_the_disk_are_counted_and_named(folder, beholder, tmp_path):
    gone = [face(2), face(70)]
    for file in gone:
        (folder / file).unlink()
    code, _, notice = beholder.run(*LABEL, out := tmp_path / "sorted")
    assert not code and "2 files" in notice and ", ".join(gone) in notice
    written = {path.relative_to(out).as_posix() for path in out.rglob("*.*")}
    zipped = zipfile.ZipFile(io.BytesIO(label_exports.as_zip(labelling())))
    assert set(zipped.namelist()) == written and len(written) == 97 + 2
    assert zipped.read("missing.csv").decode().split() == ["file", *gone]
    shutil.rmtree(folder)
    assert "None of the images" in beholder.error(*LABEL, tmp_path / "other")


def test_a_folder_export_that_fails_leaves_nothing(beholder, tmp_path, monkeypatch):
    def fill_the_disk(original, copy):
        copy.write_bytes(b"half")
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(shutil, "copyfile", fill_the_disk)
    assert "No space" in beholder.error(*LABEL, tmp_path / "sorted")
    assert not list((tmp_path / "sorted").iterdir())


def test_an_audit_outlasts_a_restart_and_a_new_threshold_but_not_more_teaching(mark):
    mark({face(21): "no"}, collection="own")
    drawn = labelling().start_audit().pool
    marking.put(home(), "ann", GUILTY, dict.fromkeys(drawn, Judgment.RELEVANT), "audit")
    home().forget("indexes")
    profiles.set_threshold(profiles.require(home(), "ann", GUILTY), 0.3)
    assert labelling().quality() and not labelling().audit_notice
    mark({face(21): "yes"}, collection="own")
    assert labelling().quality() is None and "new one" in labelling().audit_notice
    again = labelling().start_audit().pool
    marking.put(home(), "ann", GUILTY, dict.fromkeys(again, Judgment.IRRELEVANT), "audit")
    assert set(labelling().audited) == set(again) and labelling().quality()

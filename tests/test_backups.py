import io
import itertools
import shutil
import threading
import zipfile
from concurrent.futures import ThreadPoolExecutor

import pytest

from beholder.core.judgment import Judgment
from beholder.core.workflows.collections import collections, defining, pictures
from beholder.core.workflows.profiles import marking, profiles
from beholder.core.workflows.storage import backups
from beholder.core.workflows.studies import lifecycle, participants
from beholder.db import marks, sqlite
from beholder.pages.server.served import home
from benchmarks.app_server import App
from tests.conftest import GUILTY, every_row, face

pytestmark = pytest.mark.sqlite


def but_collections(rows):
    """Their revisions rise at a restore."""
    return rows | {"collections": [row.name for row in rows["collections"]]}


def test_backup_and_restore_work_while_the_app_runs(filled, beholder, mark, tmp_path):
    event = {"id": "after the restore", "image": "0" * 64, "judgment": "unsure"}
    with App(tmp_path) as app:
        beholder("backup", tmp_path / "b.zip")
        mark({face(60): "yes", face(61): "no"})
        later = every_row()
        assert "2 marks that the backup lacks" in beholder.declined("restore", tmp_path / "b.zip")
        assert every_row() == later
        assert "before-restore" in beholder("restore", tmp_path / "b.zip", "--yes")
        assert but_collections(every_row()) == but_collections(filled)
        event["profile"] = profiles.require(home(), "ann", GUILTY).uid
        assert app.client.post("/beholder/marks", json=[event]).json() == {"refused": []}
    assert every_row()["marks"][:-1] == filled["marks"]
    assert every_row()["marks"][-1].id > later["marks"][-1].id


def test_a_backup_takes_uploads_to_another_home(
    cached, faces_folder, beholder, configure, empty_home, tmp_path
):
    content = (faces_folder / face(1)).read_bytes()
    uploaded = defining.upload(home(), "Uploads", [("é.jpg", io.BytesIO(content))])
    beholder("add", "Uploads", uploaded.folder)
    beholder("backup", tmp_path / "b.zip")
    empty_home.rename(tmp_path / "lost")
    configure(BEHOLDER_HOME=tmp_path / "new")
    beholder("restore", tmp_path / "b.zip")
    assert beholder.files("Uploads", GUILTY) == ["é.jpg"]
    (image,) = collections.images_by_path(collections.named(home(), "Uploads")).values()
    assert pictures.original(home(), image).read_bytes() == content


def test_a_damaged_database_is_named_and_can_be_restored(filled, beholder, configure, tmp_path):
    beholder("backup", tmp_path / "b.zip")
    (tmp_path / "broken").mkdir()
    (tmp_path / "broken/beholder.db").write_bytes(b"junk" * 9999)
    configure(BEHOLDER_HOME=tmp_path / "broken")
    assert "beholder restore" in beholder.error("backup", tmp_path / "b.zip")
    beholder("restore", tmp_path / "b.zip", "--yes")
    home.cache_clear()
    assert but_collections(every_row()) == but_collections(filled)


def test_a_bad_backup_changes_nothing(filled, beholder, tmp_path):
    beholder("backup", bad := tmp_path / "b.zip")
    whole, database = bad.read_bytes(), zipfile.ZipFile(bad).read("beholder.db")
    for content in (b"", whole[:-99], whole[:999] + bytes(99) + whole[1098:]):
        bad.write_bytes(content)
        assert "damaged" in beholder.error("restore", bad, "--yes")
    for content in (b"", database[:8192] + bytes(len(database) - 8192)):
        with zipfile.ZipFile(bad, "w") as archive:
            archive.writestr("beholder.db", content)
        assert "damaged" in beholder.error("restore", bad, "--yes")
    assert every_row() == filled


def put(*numbers):
    marking.put(home(), "ann", "cats", {f"{n:064x}": Judgment.RELEVANT for n in numbers}, "table")


def marked():
    return {int(image, 16) for image in profiles.require(home(), "ann", "cats").marks}


@pytest.mark.parametrize(
    "command",
    [
        "backup b.zip",
        "export --out out",
        "sessions",
        "search faces cats --user ann",
        "mark faces cats m.csv --user ann",
        "study status S",
    ],
)
def test_a_command_that_needs_data_creates_no_home(beholder, command, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert bool(beholder.run(*command.split())[0]) == (command != "sessions")
    assert not list(tmp_path.iterdir())


def test_a_backup_replaces_only_a_backup_and_never_with_nothing(beholder, configure, tmp_path):
    put(1)
    for _ in range(2):
        beholder("backup", tmp_path / "b.zip")
    (tmp_path / "thesis.txt").write_text("Chapter 1")
    with zipfile.ZipFile(tmp_path / "photos.zip", "w") as archive:
        archive.writestr("a.jpg", "")
    before = {path: path.read_bytes() for path in tmp_path.glob("*.*")}
    for name in ("thesis.txt", "photos.zip"):
        assert "no backup" in beholder.error("backup", tmp_path / name)
    configure(BEHOLDER_HOME=tmp_path / "other")
    profiles.add_user(home(), "ann")
    assert "was kept" in beholder.error("backup", tmp_path / "b.zip")
    assert {path: path.read_bytes() for path in tmp_path.glob("*.*")} == before


def test_each_of_two_quick_restores_can_be_undone(empty_home, tmp_path, monkeypatch):
    monkeypatch.setattr(backups.time, "strftime", lambda _: "same-second")
    put(1)
    home().cache.mkdir()
    (vectors := home().cache / "clip-images.vectors").write_bytes(b"old")
    backups.backup(home(), tmp_path / "b.zip")
    put(2)
    vectors.write_bytes(b"old and new")
    first = backups.restore(home(), tmp_path / "b.zip", None)
    put(3)
    second = backups.restore(home(), tmp_path / "b.zip", None)
    assert (marked(), vectors.read_bytes()) == ({1}, b"old")
    backups.restore(home(), second.aside, None)
    assert marked() == {1, 3}
    backups.restore(home(), first.aside, None)
    assert (marked(), vectors.read_bytes()) == ({1, 2}, b"old and new")


def test_restore_asks_again_if_marks_came_while_it_asked(tmp_path):
    def confirm(warning):
        asked.append(warning)
        put(2, 3)

    put(1)
    backups.backup(home(), tmp_path / "b.zip")
    asked = []
    assert backups.restore(home(), tmp_path / "b.zip", confirm).lost_marks == 2
    assert len(asked) == 2 and "0 marks" in asked[0] and "2 marks" in asked[1]


def test_a_mark_beside_a_restore_is_in_the_home_or_in_a_kept_database(tmp_path):
    def write():
        for number in itertools.count(1):
            put(number)
            if stop.wait(0.002):
                return number

    put(0)
    backups.backup(home(), tmp_path / "b.zip")
    stop = threading.Event()
    with ThreadPoolExecutor() as pool:
        writer = pool.submit(write)
        try:
            done = [backups.restore(home(), tmp_path / "b.zip", None) for _ in range(4)]
        finally:
            stop.set()
    ids = [row.id for row in every_row()["marks"][1:]]
    for each in done:
        with sqlite.opened(each.aside) as db:
            ids += (kept := [row.id for row in marks.history(db, 1)[1:]])
        assert len(kept) == each.lost_marks
    assert len(set(ids)) == writer.result()


def test_a_withdrawal_outlasts_restores_and_hits_no_one_else(
    filled, beholder, empty_home, tmp_path
):
    def restore(name):
        said = beholder("restore", tmp_path / name, "--yes")
        return said, [person.token for person in participants.every(study)]

    study = lifecycle.named(home(), "S")
    (first,) = participants.every(study)
    beholder("backup", tmp_path / "one.zip")
    leaver = participants.consent(study, None, "an outside id")
    beholder("backup", tmp_path / "two.zip")
    participants.withdraw(leaver)
    assert restore("one.zip")[1] == [first.token]
    newcomer = participants.consent(study, None)
    assert newcomer.pseudonym == leaver.pseudonym
    beholder("backup", tmp_path / "three.zip")
    shutil.rmtree(empty_home)
    home().close()
    assert restore("three.zip")[1] == [first.token, newcomer.token]
    said, tokens = restore("two.zip")
    assert "1 participant who withdrew" in said and tokens == [first.token]
    assert lifecycle.named(home(), "S").withdrawn == 1
    assert not any(
        b"an outside id" in file.read_bytes() for file in empty_home.glob("beholder.db*")
    )
    assert restore("three.zip")[1] == [first.token, newcomer.token]

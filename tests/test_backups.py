import io
import zipfile

import pytest

from benchmarks.app_server import App
from core.workflows import collections, pictures, profiles
from core.workflows.home import home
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
        event["profile"] = profiles.require("ann", GUILTY).uid
        assert app.client.post("/beholder/marks", json=[event]).json() == {"refused": []}
    assert every_row()["marks"][:-1] == filled["marks"]
    assert every_row()["marks"][-1].id > later["marks"][-1].id


def test_a_backup_takes_uploads_to_another_home(
    cached, faces_folder, beholder, configure, empty_home, tmp_path
):
    content = (faces_folder / face(1)).read_bytes()
    uploaded = collections.upload("Uploads", [("é.jpg", io.BytesIO(content))])
    beholder("add", "Uploads", uploaded.folder)
    beholder("backup", tmp_path / "b.zip")
    empty_home.rename(tmp_path / "lost")
    configure(BEHOLDER_HOME=tmp_path / "new")
    beholder("restore", tmp_path / "b.zip")
    assert beholder.files("Uploads", GUILTY) == ["é.jpg"]
    (image,) = collections.images_by_path(collections.named("Uploads")).values()
    assert pictures.original(image).read_bytes() == content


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

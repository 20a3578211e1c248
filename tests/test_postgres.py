"""What is particular to PostgreSQL. `--postgres` runs the other tests on it too."""

import gc
from concurrent.futures import ThreadPoolExecutor

import pytest

from beholder.core.workflows.profiles import marking, profiles
from beholder.db import sqlite
from beholder.pages.server.served import home
from benchmarks.app_server import App, vacant_port
from tests.conftest import GUILTY, every_row, face

pytestmark = pytest.mark.sqlite


def test_a_home_moves_with_every_row(
    filled, new_database, beholder, mark, configure, monkeypatch, empty_home, tmp_path
):
    before, opened = beholder.files("faces", GUILTY), home()
    configure(BEHOLDER_DATABASE_URL=new_database())
    assert "Stop Beholder" in beholder.error("move")
    opened.close()
    gc.collect()  # The commands ran in this process, and their homes still hold the file.
    beholder("move")
    assert every_row() == filled and beholder.files("faces", GUILTY) == before
    assert "came out the same" in beholder("study", "verify", "S")
    mark({face(60): "yes"})
    assert every_row()["marks"][-1].id == filled["marks"][-1].id + 1
    assert "pg_dump" in beholder.error("backup", tmp_path / "b.zip")

    monkeypatch.delenv("BEHOLDER_DATABASE_URL")
    home.cache_clear()
    assert "was moved" in beholder.error("sessions")


def test_a_move_overwrites_nothing(new_database, beholder, configure, empty_home):
    configure(BEHOLDER_DATABASE_URL=new_database())
    profiles.add_user(home(), "ann")
    with sqlite.opened(empty_home / "beholder.db"):
        pass
    assert "not empty" in beholder.error("move") and (empty_home / "beholder.db").exists()


def test_two_app_processes_store_the_same_marks_once(new_database, configure, tmp_path):
    configure(BEHOLDER_DATABASE_URL=new_database())
    marking.put(home(), "ann", "cats", {}, "table")
    about = {"profile": profiles.require(home(), "ann", "cats").uid, "judgment": "relevant"}
    events = [about | {"id": f"event-{n:03}", "image": f"{n:064x}"} for n in range(40)]
    with App(tmp_path) as one, App(tmp_path) as other, ThreadPoolExecutor(8) as pool:
        sent = [
            pool.submit(app.client.post, "/beholder/marks", json=[event])
            for event in events
            for app in (one, other)
        ]
        assert all(each.result().is_success for each in sent)
    assert [len(every_row()[table]) for table in ("marks", "sessions")] == [40, 1]


@pytest.mark.parametrize("form", ["postgresql://a:hunter2@127.0.0.1:{}/b", "mysql://a:hunter2@{}"])
def test_a_wrong_address_gives_one_line_without_the_password(beholder, configure, form):
    configure(BEHOLDER_DATABASE_URL=form.format(vacant_port()))
    said = beholder.error("sessions")
    assert "postgresql" in said.lower() and "hunter2" not in said

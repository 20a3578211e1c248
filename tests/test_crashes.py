"""Killing Beholder at random moments, and taking its disk away."""

import itertools
import multiprocessing
import os
import random
import resource
import shutil
import signal
import subprocess
import sys
import threading
import time
from contextlib import suppress

import httpx
import pytest
from sqlalchemy import Engine, MetaData, event, insert

from beholder.cli.app import run
from beholder.core.encoders.models import Model
from beholder.core.workflows.collections import collections, indexes
from beholder.core.workflows.profiles import marking, profiles
from beholder.db import database, sqlite
from beholder.pages.server.served import home
from benchmarks.app_server import App, vacant_port
from tests.conftest import GUILTY, every_row, face

pytestmark = [
    pytest.mark.sqlite,
    pytest.mark.skipif(sys.platform != "linux", reason="Needs Linux."),
]
BEHOLDER = (sys.executable, "-m", "beholder")

# Forked from a process that has the imports done, a start takes a fraction of a second.
forks = multiprocessing.get_context("forkserver")
forks.set_forkserver_preload(
    [__name__, "alembic.command", "beholder.pages.server.routes", "streamlit.web.cli", "uvicorn"]
)


def start(*arguments, dies_at=None):
    process = forks.Process(target=_command, args=(dict(os.environ), arguments, dies_at))
    process.start()
    return process


def _command(variables, arguments, dies_at):
    """Is killed after statement number `dies_at`."""
    os.environ.update(variables, STREAMLIT_SERVER_HEADLESS="true")
    sys.argv, count = ["beholder", *map(str, arguments)], itertools.count()

    @event.listens_for(Engine, "after_cursor_execute")
    def die(*_):
        if next(count) == dies_at:
            os.kill(os.getpid(), signal.SIGKILL)

    run()


def killed_until_it_ends(*arguments):
    """Yields after each kill, which comes a few statements later each time."""
    steps, dies_at = random.Random(0), 0
    while True:
        dies_at += steps.randint(1, 4)
        (process := start(*arguments, dies_at=dies_at)).join()
        if process.exitcode == 0:
            return
        assert process.exitcode == -signal.SIGKILL
        yield dies_at


def new_event(uid, number):
    return {"id": f"event-{number:06}", "profile": uid, "image": f"{number:064x}"} | {
        "judgment": "relevant"
    }


@pytest.fixture
def uid():
    marking.put(home(), "ann", "cats", {}, "table")
    return profiles.require(home(), "ann", "cats").uid


def test_200_kills_of_the_server_lose_and_double_no_confirmed_mark(uid, empty_home):
    home.cache_clear()
    moments, port, confirmed = random.Random(0), vacant_port(), 0
    client = httpx.Client(base_url=f"http://127.0.0.1:{port}", trust_env=False)

    def send_next():
        """As the grid does, it sends the same marks until they are confirmed."""
        nonlocal confirmed
        events = [new_event(uid, confirmed + n) for n in range(3)]
        assert client.post("/beholder/marks", json=events).json() == {"refused": []}
        confirmed += 3

    for _ in range(200):
        server, before = start("serve", "--port", port), confirmed
        while confirmed == before:
            assert server.is_alive()
            with suppress(httpx.ConnectError):
                time.sleep(0.01)
                send_next()
        threading.Timer(moments.uniform(0, 0.04), server.kill).start()
        with suppress(httpx.TransportError):
            while True:
                send_next()
        server.join()
    stored = [row.event for row in every_row()["marks"]]
    assert stored[:confirmed] == [new_event(uid, n)["id"] for n in range(confirmed)]
    assert len(stored) in (confirmed, confirmed + 3) and sqlite.is_whole(empty_home / "beholder.db")


def test_indexing_that_is_killed_again_and_again_gives_each_image_its_vector(
    faces, faces_folder, configure, tmp_path
):
    known = indexes.index(collections.named(home(), "faces"))
    configure(BEHOLDER_HOME=tmp_path / "other")
    add, moments = [*BEHOLDER, "add", "some", faces_folder, "--limit", "64"], random.Random(0)
    for _ in range(3):
        before, process = len(list(tmp_path.glob("other/**/*.jpg"))), subprocess.Popen(add)
        while process.poll() is None and len(list(tmp_path.glob("other/**/*.jpg"))) == before:
            time.sleep(0.005)
        time.sleep(moments.uniform(0, 0.3))
        process.kill()
        process.wait()
    subprocess.run(add, check=True)
    own = indexes.index(collections.named(home(), "some"))
    nearest = (own.spaces[Model.CLIP].vectors @ known.spaces[Model.CLIP].vectors.T).argmax(axis=1)
    assert len(own.files) == 64 and [known.files[row] for row in nearest] == own.files
    assert sqlite.is_whole(tmp_path / "other/beholder.db")


def test_recording_files_can_be_killed_at_any_statement(cached, faces_folder, tagged):
    assert len(list(killed_until_it_ends("add", "faces", faces_folder))) > 10
    collection = collections.named(home(), "faces")
    assert (collection.images, collection.pending) == (96, False)
    assert collections.tags(collection).counts["hat"] == len(tagged["hat"])


def test_an_import_that_is_killed_leaves_all_or_nothing(filled, beholder, configure, tmp_path):
    beholder("export", "--out", tmp_path / "theirs")
    (tmp_path / "m.csv").write_text(f"file,mark\n{face(1)},yes\n{face(2)},no")
    mark = ("mark", "faces", GUILTY, tmp_path / "m.csv", "--user", "cy")
    # The profile's reference is taken after the marks are committed, and can be killed too.
    after_kills = [every_row() for _ in killed_until_it_ends(*mark)]
    assert after_kills[0] == filled
    assert all(
        rows == filled or len(rows["marks"]) == len(filled["marks"]) + 2 for rows in after_kills
    )
    assert len(profiles.require(home(), "cy", GUILTY).marks) == 2
    configure(BEHOLDER_HOME=tmp_path / "other")
    home().database(create=True)
    empty = every_row()
    assert {every_row() == empty for _ in killed_until_it_ends("import", tmp_path / "theirs")} == {
        True
    }
    assert len(profiles.require(home(), "ann", GUILTY).marks) == 40


@pytest.mark.parametrize("revision", ["0001", "0002"])
def test_every_row_comes_through_migrations_that_are_killed(filled, configure, tmp_path, revision):
    def rows(path):
        with sqlite.engine(path).connect() as connection:
            return {table: connection.execute(table.select()).all() for table in tables}

    (folder := tmp_path / "old").mkdir()
    with sqlite.engine(path := folder / "beholder.db").begin() as connection:
        database.upgrade(connection, revision)
        (old := MetaData()).reflect(connection)
        tables = [table for table in old.sorted_tables if table.name != "alembic_version"]
        for table in tables:
            connection.execute(insert(table), [row._asdict() for row in filled[table.name]])
    before = rows(path)
    configure(BEHOLDER_HOME=folder)
    assert {rows(path) == before for _ in killed_until_it_ends("sessions")} == {True}
    assert database.revision(sqlite.engine(path)) == database.REVISIONS[-1]
    assert rows(path) == rows(folder / f"beholder-format-{revision}.db") == before
    assert sqlite.is_whole(path)


def test_a_full_disk_confirms_no_mark_and_says_why(uid, tmp_path):
    def room(size):
        resource.prlimit(app.process.pid, resource.RLIMIT_FSIZE, (size, resource.RLIM_INFINITY))

    with App(tmp_path) as app:
        room(1)
        answer = app.client.post("/beholder/marks", json=[new_event(uid, 1)])
        assert answer.status_code == 503 and "disk has room" in answer.json()["error"]
        assert not every_row()["marks"]
        room(resource.RLIM_INFINITY)
        assert app.client.post("/beholder/marks", json=[new_event(uid, 1)]).is_success
    assert len(every_row()["marks"]) == 1


@pytest.mark.parametrize("command", ["mark", "serve"])
def test_a_read_only_home_gives_one_plain_line(faces, empty_home, tmp_path, command):
    (tmp_path / "m.csv").write_text(f"file,mark\n{face(1)},yes")
    (locked := tmp_path / "locked").mkdir()
    sqlite.copy(empty_home / "beholder.db", locked / "beholder.db")
    (locked / "beholder.db").chmod(0o400)
    locked.chmod(0o500)
    # Root could write there all the same.
    plain_user = [shutil.which("setpriv"), "--bounding-set=-dac_override"] * (os.geteuid() == 0)
    rest = ["faces", GUILTY, tmp_path / "m.csv", "--user", "ann"] if command == "mark" else []
    failed = subprocess.run(
        [*plain_user, *BEHOLDER, command, *rest],
        env=os.environ | {"BEHOLDER_HOME": str(locked)},
        capture_output=True,
        text=True,
        timeout=60,
    )
    assert failed.returncode == 1 and failed.stderr.count("\n") == 1
    assert "can be written to" in failed.stderr

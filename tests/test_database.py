import sqlite3
from concurrent.futures import ThreadPoolExecutor

from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext

from core.workflows import marking, profiles
from core.workflows.home import home, reading
from core.workflows.marking import MarkEvent
from db.schema import METADATA


def test_the_migrations_build_the_models_schema():
    with reading() as db:
        context = MigrationContext.configure(db.connection(), opts={"compare_type": True})
        assert compare_metadata(context, METADATA) == []
        pragma = db.connection().exec_driver_sql
        assert [pragma(f"PRAGMA {name}").scalar() for name in ("journal_mode", "foreign_keys")] == [
            "wal",
            1,
        ]


def test_a_database_from_a_newer_release_is_refused_untouched(empty_home, beholder):
    home()
    database = sqlite3.connect(empty_home / "beholder.db", isolation_level=None)
    database.execute("UPDATE alembic_version SET version_num = '9999'")
    before = list(database.iterdump())
    home.cache_clear()
    assert "newer" in beholder.error("sessions")
    assert list(database.iterdump()) == before


def test_marks_sent_again_and_at_once_are_stored_once(empty_home):
    marking.put("ann", "cats", {}, "table")
    uid = profiles.require("ann", "cats").uid
    events = [
        MarkEvent(id=f"event-{n:03}", profile=uid, image=f"{n:064x}", judgment="relevant")
        for n in range(40)
    ]
    with ThreadPoolExecutor(8) as pool:
        assert not any(pool.map(marking.record, [events[start:][:10] for start in range(40)]))
    database = sqlite3.connect(empty_home / "beholder.db")
    counts = "SELECT count(*), count(DISTINCT image), count(DISTINCT session_id) FROM marks"
    assert database.execute(counts).fetchone() == (40, 40, 1)


def test_a_resent_mark_does_not_undo_a_later_one():
    marking.put("ann", "cats", {}, "table")
    about = {"profile": profiles.require("ann", "cats").uid, "image": "0" * 64}
    first = MarkEvent(id="the first", judgment="relevant", **about)
    marking.record([first, MarkEvent(id="the second", judgment=None, **about)])
    marking.record([first])
    assert profiles.require("ann", "cats").marks == {}
    assert profiles.find("ann", "cats", until=1).marks == {"0" * 64: "relevant"}

from concurrent.futures import ThreadPoolExecutor
from functools import partial

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from sqlalchemy import text

from beholder.core.workflows.home import GoneError
from beholder.core.workflows.profiles import marking, profiles
from beholder.core.workflows.profiles.marking import MarkEvent
from beholder.db import models
from beholder.db.database import REVISIONS
from beholder.db.schema import METADATA
from beholder.pages.server.served import home
from tests.conftest import every_row


def test_the_migrations_build_the_models_schema():
    with home().writing() as db:
        context = MigrationContext.configure(db.connection(), opts={"compare_type": True})
        assert compare_metadata(context, METADATA) == []


@pytest.mark.sqlite
def test_sqlite_has_its_log_and_foreign_keys_on():
    with home().writing() as db:
        values = [db.scalar(text(f"PRAGMA {name}")) for name in ("journal_mode", "foreign_keys")]
    assert values == ["wal", 1]


def test_a_database_from_a_newer_release_is_refused_untouched(beholder):
    marking.put(home(), "ann", "cats", {"0" * 64: "relevant"}, "table")
    opened, before = home(), every_row()
    with home().writing() as db:
        db.execute(text("UPDATE alembic_version SET version_num = '9999'"))
    home.cache_clear()
    assert "newer" in beholder.error("sessions")
    with opened.writing() as db:
        assert db.scalar(text("SELECT version_num FROM alembic_version")) == "9999"
        db.execute(text(f"UPDATE alembic_version SET version_num = '{REVISIONS[-1]}'"))
    assert every_row() == before


def test_marks_sent_again_and_at_once_are_stored_once():
    marking.put(home(), "ann", "cats", {}, "table")
    uid = profiles.require(home(), "ann", "cats").uid
    events = [
        MarkEvent(id=f"event-{n:03}", profile=uid, image=f"{n:064x}", judgment="relevant")
        for n in range(40)
    ]
    with ThreadPoolExecutor(8) as pool:
        assert not any(
            pool.map(partial(marking.record, home()), [events[start:][:10] for start in range(40)])
        )
    rows = every_row()
    assert (len(rows["marks"]), len(rows["sessions"])) == (40, 1)
    assert len(profiles.require(home(), "ann", "cats").marks) == 40


def test_a_resent_mark_does_not_undo_a_later_one():
    marking.put(home(), "ann", "cats", {}, "table")
    about = {"profile": profiles.require(home(), "ann", "cats").uid, "image": "0" * 64}
    first = MarkEvent(id="the first", judgment="relevant", **about)
    marking.record(home(), [first, MarkEvent(id="the second", judgment=None, **about)])
    marking.record(home(), [first])
    assert profiles.require(home(), "ann", "cats").marks == {}
    assert profiles.find(home(), "ann", "cats", until=1).marks == {"0" * 64: "relevant"}


def test_a_row_that_has_gone_is_a_plain_error():
    marking.put(home(), "ann", "cats", {}, "table")
    profiles.delete(gone := profiles.require(home(), "ann", "cats"))
    with pytest.raises(GoneError, match="deleted meanwhile"):
        profiles.rename(gone, "dogs")
    with pytest.raises(GoneError), home().writing() as db:
        db.add(models.Mark(profile_id=gone.id, image="0" * 64, origin="page"))

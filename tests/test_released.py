"""What the release f78cedb (format 0002) stored opens whole.

The files in released/ were written by that release, in a home with the first 40 cartoon faces as
its sample. Ann searched, marked two concepts, merged them and changed an attribute; Bo marked one
and renamed it. Two simulated participants took both sessions of the study S, with stages 1, 6 and
7. Its autoencoder was trained with 96 latents, to keep it small. Then came backup.zip (compressed
afterwards) and export.zip; P002 withdrew; and sessions.json is what `beholder sessions --json`
printed. database.zip has the home's database at the end. Its other files are those of the backup.
"""

import csv
import io
import json
import sqlite3
import zipfile
from contextlib import closing
from pathlib import Path

import pytest

RELEASED = Path(__file__).parent / "released"
pytestmark = pytest.mark.sqlite


@pytest.fixture
def old_home(empty_home):
    for name in ("backup.zip", "database.zip"):
        zipfile.ZipFile(RELEASED / name).extractall(empty_home)
    return empty_home / "beholder.db"


def select(database, query):
    with closing(sqlite3.connect(database)) as connection:
        return connection.execute(query).fetchall()


def participants(beholder):
    return [each["participant"] for each in beholder.json("study", "status", "S")["participants"]]


def assert_same_marks_and_sessions(beholder, folder):
    def marks(table):
        columns = ("user", "concept", "file", "image", "mark", "stands", "time")
        return [[row[name] for name in columns] for row in csv.DictReader(io.StringIO(table))]

    def sessions(listed):
        keys = ("user", "name", "notes", "marks", "metrics")
        return [[each[key] for key in keys] for each in listed["sessions"]]

    beholder("export", "--out", folder)
    then = marks(zipfile.ZipFile(RELEASED / "export.zip").read("marks.csv").decode())
    assert len(then) == 26 and marks((folder / "marks.csv").read_text("utf-8")) == then
    listed = json.loads((RELEASED / "sessions.json").read_text())
    assert sessions(beholder.json("sessions")) == sessions(listed)


def test_its_home_keeps_every_value_and_its_study_verifies(old_home, beholder, tmp_path):
    columns = (
        "SELECT t.name, group_concat('\"' || c.name || '\"') FROM sqlite_master t, "
        "pragma_table_info(t.name) c WHERE t.type = 'table' AND t.name != 'alembic_version' "
        "GROUP BY t.name"
    )
    queries = [f"SELECT {names} FROM {table}" for table, names in select(old_home, columns)]
    before = [set(select(old_home, query)) for query in queries]
    assert_same_marks_and_sessions(beholder, tmp_path / "out")
    assert all(rows <= set(select(old_home, q)) for q, rows in zip(queries, before, strict=True))
    assert "All of 6 rankings" in beholder("study", "verify", "S")
    assert "Added 0 marks and 0" in beholder("import", RELEASED / "export.zip")


def test_its_backup_restores_and_its_study_verifies(beholder, tmp_path):
    beholder("restore", RELEASED / "backup.zip")
    assert_same_marks_and_sessions(beholder, tmp_path / "out")
    assert participants(beholder) == ["P001", "P002"]
    assert "All of 12 rankings" in beholder("study", "verify", "S")


def test_its_export_imports(beholder, tmp_path):
    beholder("import", RELEASED / "export.zip")
    assert_same_marks_and_sessions(beholder, tmp_path / "out")


def test_a_withdrawal_made_under_it_outlasts_restores(old_home, beholder, empty_home):
    for _ in range(2):
        assert "1 participant who" in beholder("restore", RELEASED / "backup.zip", "--yes")
        assert participants(beholder) == ["P001"]
        for kept in empty_home.glob("beholder-*.db"):
            kept.unlink()

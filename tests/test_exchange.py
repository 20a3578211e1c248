import csv
import io
import json
from datetime import date

import pytest

from beholder.core.workflows.profiles import marking, profiles
from beholder.core.workflows.sessions import sessions
from beholder.core.workflows.sessions.sessions import Filter
from beholder.core.workflows.storage import exports, json_stream
from beholder.db import collections, marks
from beholder.db.collection_models import Collection
from beholder.pages.server.served import home
from tests.conftest import GUILTY, every_row, face


@pytest.fixture
def switch(configure, tmp_path, request):
    """Goes to another home, which is made on first use."""
    urls = {}

    def go(name):
        if request.config.getoption("postgres"):
            url = urls.setdefault(name, request.getfixturevalue("new_database")())
            configure(BEHOLDER_DATABASE_URL=url)
        configure(BEHOLDER_HOME=tmp_path / name)

    return go


def test_an_export_comes_in_with_its_sessions_and_only_once(filled, beholder, switch, tmp_path):
    def seen():
        (session,), profile = (
            beholder.json("sessions")["sessions"],
            profiles.require(home(), "ann", GUILTY),
        )
        about = [session[key] for key in ("name", "notes", "started", "marks", "metrics")]
        return about, profile.marks, profile.edits, list(profiles.taught(home(), "ann"))

    theirs = seen()
    assert "Added 0 marks and 0" in beholder("import", export(tmp_path))
    assert every_row() == filled
    switch("mine")
    assert "and 1 session of ann" in beholder("import", tmp_path / "export.zip")
    once = every_row()
    assert seen() == theirs and theirs[0][4]
    assert "Added 0 marks and 0" in beholder("import", tmp_path / "export.zip")
    assert every_row() == once and [user.name for user in once["users"]] == ["ann"]
    assert face(50) in exports.export(home(), exports.Format.CSV, Filter())["marks.csv"].decode()


def export(folder):
    (folder / "export.zip").write_bytes(
        exports.zipped(exports.export(home(), exports.Format.CSV, Filter()))
    )
    return folder / "export.zip"


def test_the_later_mark_stands_whichever_way_exports_go(beholder, switch, tmp_path):
    one, two = "1" * 64, "2" * 64
    for place, made in (
        ("laptop", {one: "relevant"}),
        ("desk", {one: "irrelevant", two: "irrelevant"}),
        ("laptop", {two: "unsure"}),
    ):
        switch(place)
        marking.put(home(), "ann", "cats", made, "table")
    for source, target in 3 * [("laptop", "desk"), ("desk", "laptop")]:
        switch(source)
        beholder("export", "--out", tmp_path / "out")
        switch(target)
        said = beholder("import", tmp_path / "out")
        assert profiles.require(home(), "ann", "cats").marks == {one: "irrelevant", two: "unsure"}
    assert "Added 0 marks" in said


def test_a_namesake_can_come_in_under_another_name(filled, beholder, switch, tmp_path):
    export(tmp_path)
    switch("mine")
    beholder("import", tmp_path / "export.zip", "--as", "Ann B")
    assert profiles.user_names(home()) == ["Ann B"]
    assert "already as Ann B's" in beholder.error("import", tmp_path / "export.zip")
    (session,) = beholder.json("sessions")["sessions"]
    sessions.delete(home(), session["id"], with_marks=False)
    beholder("import", tmp_path / "export.zip", "--as", "Ann B")
    assert beholder.json("sessions")["sessions"][0]["marks"] == session["marks"]
    assert profiles.require(home(), "Ann B", "Chapeaux à l’été").name == GUILTY


@pytest.mark.parametrize("merged_in", ["laptop", "desk"])
def test_the_later_mark_stands_through_a_merge_and_an_import(beholder, switch, tmp_path, merged_in):
    def merge(place):
        if place == merged_in:
            profiles.merge(
                profiles.require(home(), "ann", "gloomy"), profiles.require(home(), "ann", "sad")
            )

    for place, concept, mark in (("laptop", "gloomy", "relevant"), ("desk", "sad", "irrelevant")):
        switch(place)
        marking.put(home(), "ann", "sad", {}, "table")
        marking.put(home(), "ann", concept, {"1" * 64: mark}, "table")
    switch("laptop")
    merge("laptop")
    export(tmp_path)
    switch("desk")
    beholder("import", tmp_path / "export.zip")
    merge("desk")
    assert profiles.require(home(), "ann", "sad").marks == {"1" * 64: "irrelevant"}


def test_a_bad_export_is_refused_whole(filled, beholder, switch, tmp_path):
    beholder("export", "--out", tmp_path / "out")
    log = json.loads((tmp_path / "out/log.json").read_text())
    switch("mine")
    assert "beholder mark" in beholder.error("import", tmp_path / "out/marks.csv")
    for change, says in (
        ({"format": 2}, "newer"),
        ({"marks": [*log["marks"], {}]}, "damaged at marks"),
        ({"marks": [log["marks"][0] | {"profile_id": 99}]}, "lacks rows"),
    ):
        (tmp_path / "out/log.json").write_text(json.dumps(log | change))
        assert says in beholder.error("import", tmp_path / "out")
    assert not any(every_row().values())


def table(content):
    return list(csv.DictReader(io.StringIO(content.decode())))


@pytest.mark.parametrize("name", ["first", "third", "Last"])
@pytest.mark.parametrize("day", [None, date.today()])
def test_a_filtered_export_follows_merges_and_renames(beholder, switch, tmp_path, name, day):
    for number, concept in enumerate(["first", "second", "third", "apart"]):
        marking.put(home(), "ann", concept, {f"{number:064x}": "relevant"}, "table")
        sessions.save(home(), sessions.current(home(), "ann").id, concept, "")
    for source, target in (("first", "second"), ("second", "third")):
        profiles.merge(
            profiles.require(home(), "ann", source), profiles.require(home(), "ann", target)
        )
    profiles.rename(profiles.require(home(), "ann", "third"), "last")
    files = exports.export(home(), exports.Format.CSV, Filter("ann", name, day))
    assert {row["name"] for row in table(files["sessions.csv"])} == {"first", "second", "third"}
    assert sum(row["stands"] == "True" for row in table(files["marks.csv"])) == 3
    (tmp_path / "log.json").write_text(json.dumps(json.loads(files["log.json"]), indent=2))
    switch("mine")
    beholder("import", tmp_path / "log.json")
    assert list(profiles.taught(home(), "ann")) == ["last"]
    assert len(profiles.require(home(), "ann", "first").marks) == 3


def test_an_export_replaces_an_earlier_one_and_nothing_else(beholder, tmp_path):
    def content():
        return {path.name: path.read_text() for path in out.iterdir()}

    marking.put(home(), "ann", "cats", {"1" * 64: "relevant"}, "table")
    marking.put(home(), "bo", "dogs", {"2" * 64: "relevant"}, "table")
    profiles.add_user(home(), "cy")
    beholder("export", "--out", out := tmp_path / "out", "--user", "ann")
    (out / "stage2-linear.run").write_text(f"7 Q0 {'1' * 64} 1 24 stage2-linear\n")
    (out / "stage2-mine.run").write_text(f"7 Q0 {'1' * 64} 1 0.9 mine\n")
    before = content()
    assert "no user" in beholder.error("export", "--out", out, "--user", "anne")
    assert "was kept" in beholder.error("export", "--out", out, "--user", "cy")
    assert content() == before
    beholder("export", "--out", out, "--user", "bo", "--format", "trec")
    assert [name for name in content() if name.endswith(".run")] == ["stage2-mine.run"]
    assert "dogs" in content()["marks.csv"] and "cats" not in content()["marks.csv"]
    (out / "marks.csv").write_text("file,mark\n")
    assert "not from an export" in beholder.error("export", "--out", out)


def test_a_log_is_read_alike_wherever_its_pieces_end(monkeypatch):
    whole = {"format": 1, "rows": [{"a": 'é"]'}, {"b": [1, 2]}], "none": [], "files": {"x": "y"}}
    for size in range(1, 20):
        monkeypatch.setattr(json_stream, "_CHUNK", size)
        members = json_stream.JsonStream(io.StringIO(json.dumps(whole, indent=1))).members()
        read = {key: list(pieces) for key, pieces in members}
        assert read == whole | {"format": [1], "files": [("x", "y")]}


def test_an_exported_mark_names_its_image_as_the_collection_where_it_was_made_does():
    one, two = "1" * 64, "2" * 64
    with home().writing() as db:
        for name, images in (("small", [one]), ("large", [one, two])):
            db.add(row := Collection(name=name, key=name, folder="", models=[]))
            db.flush()
            files = [
                {"path": f"{name}/{i[0]}", "image": i, "size": 0, "modified": 0} for i in images
            ]
            collections.put_files(db, row.id, files)
        said = {"profile_id": profiles.profile_row(db, "ann", "cats").id, "origin": "table"}
        for image, known in ((one, collections.named(db, "small").id), (one, None), (two, None)):
            marks.append(
                db, [said | {"image": image, "judgment": "unsure", "collection_id": known}]
            )
    rows = table(exports.export(home(), exports.Format.CSV, Filter())["marks.csv"])
    assert [(row["collection"], row["file"]) for row in rows] == [
        ("small", "small/1"),
        ("large", "large/1"),
        ("large", "large/2"),
    ]

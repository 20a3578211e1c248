"""The Python API, beside the commands that are its clients."""

import io
import json
import pickle
import re
import shutil
import sys

import pandas as pd
import pytest
from PIL import Image

import beholder as api
from beholder.core.workflows.studies import participants
from benchmarks.simulated_participant import take_session
from tests.conftest import GUILTY, face

pytestmark = pytest.mark.filterwarnings("ignore:No GROQ_API_KEY", "ignore:This label rests")


@pytest.fixture
def home(faces):
    with api.open() as opened:
        yield opened


@pytest.fixture
def hat(home, tagged):
    profile = home.profile("a hat", user="ann")
    profile.mark("faces", {face(n): face(n) in tagged["hat"] for n in range(1, 41)})
    return profile


def test_tables_are_those_of_the_commands(hat, beholder, tmp_path):
    asked = ("faces", "a hat", "--user", "ann")
    found = hat.search("faces", k=5, mode="Teach")
    said = beholder.json("search", *asked, "-k", 5, "--mode", "teach")["results"]
    assert found.to_dict("records") == said and list(found) == ["file", "score"]
    beholder("label", *asked, "--out", tmp_path / "labels.csv")
    pd.testing.assert_frame_equal(hat.label("faces"), pd.read_csv(tmp_path / "labels.csv"))
    assert hat.doubts("faces").to_dict("records") == beholder.json("doubts", *asked)["marks"]
    why = beholder.json("explain", *asked, face(50))
    assert hat.explain("faces", face(50)).marks.to_dict("records") == why["marks"]


def test_marks_come_as_a_dict_a_series_a_dataframe_or_a_file(home, faces_folder, tmp_path):
    marks = {face(1): "relevant", face(2): "irrelevant", face(3): "unsure"}
    table = pd.DataFrame({"File": list(marks), "Mark": ["yes", "no", "?"]})
    table.to_excel(tmp_path / "marks.xlsx", index=False)
    forms = [
        {faces_folder / face(1): True, face(2): 0, face(3): "Unsure"},
        pd.Series(marks),
        table,
        table.set_index("File"),
        tmp_path / "marks.xlsx",
        str(tmp_path / "marks.xlsx"),
    ]
    for number, form in enumerate(forms):
        profile = home.profile("Chapeaux à l’été", f"user {number}")
        assert profile.mark("faces", form).changed == 3
        assert dict(profile.marks().to_numpy()) == marks
    assert profile.mark("faces", {}).changed == 0


def test_a_notice_is_a_warning_at_the_callers_line(home, faces_folder, tmp_path):
    table = pd.DataFrame({"file": [face(1), face(1), face(2)], "mark": [1, 0, None]})
    folder = tmp_path / "some"
    folder.mkdir()
    shutil.copy(faces_folder / face(1), folder)
    (folder / "broken.jpg").write_text("no image")
    with pytest.warns(api.BeholderWarning) as caught:
        home.profile(GUILTY, "ann").mark("faces", table)
        assert home.add("some", folder).indexed.added == 1
        for _ in range(2):
            home.collection("faces").search(GUILTY)
    starts = ["Left out 1 row", "1 image had differing", "Skipped 1 file: broken.jpg", "No GROQ"]
    assert all(str(w.message).startswith(s) for w, s in zip(caught, starts, strict=True))
    assert {each.filename for each in caught} == {__file__}


REFUSED = [
    ('hat.search("faces", k=0)', "`k` must be a whole number"),
    ('hat.search("faces", k=2.5)', "not 2.5"),
    ('hat.search("faces", mode="learn")', "one of 'find', 'teach', not 'learn'"),
    ('hat.search("faces", stage=8)', "`stage` must be one of"),
    ('hat.search("faces", model="siglip2")', "not indexed with"),
    ('hat.search("faces", model="clop")', "clop"),
    ('hat.search("faces", positive=[3])', "`positive` must be text"),
    ('hat.search("cats")', "no collection named cats"),
    ("hat.search(None)", "a Collection or its name"),
    ('hat.mark("faces", {"face_001.jpg": "no", "x.jpg": "yes"})', "The collection has no"),
    ('hat.mark("faces", {"face_001.jpg": "lovely"})', '"lovely" is not a mark'),
    ('hat.mark("faces", ["face_001.jpg"])', "`marks` must be"),
    ('hat.mark("faces", hat.search("faces"))', "no header row with `file` and `mark`"),
    ('hat.label("faces", threshold=float("nan"))', "from 0 to 1"),
    ('hat.set_attribute("a brim", 2)', "from -1 to 1"),
    ('hat.explain("faces", "x.jpg")', "no image x.jpg"),
    ('hat.explain("faces", 3)', "a path or a PIL image"),
    ('hat.add_example("x.jpg")', "x.jpg: No such file"),
    ('hat.merge_into("a cap")', "another profile"),
    ('home.profile("a cap", "ann").label("faces")', "Mark some images first"),
    ('home.profile(" ", "ann")', "concept is empty"),
    ('home.profile("a cap", None)', "`user` must be text"),
    ('home.add("more", None)', "`folder` must be a path"),
    ('home.add("more", home.collection("faces").folder, limit=0)', "`limit`"),
    ('home.export("out", format="xml")', "'csv', 'trec'"),
    ('home.launch({"name": "S"})', "design is not valid"),
    ("api.open(__file__)", "is a file"),
    ("api.load(__file__)", "no Beholder classifier"),
]


def test_a_bad_argument_is_named_and_changes_no_mark(home, hat):
    before = hat.stored.marks
    for call, message in REFUSED:
        with pytest.raises(api.BeholderError, match=re.escape(message)):
            eval(call)
    assert hat.stored.marks == before


def test_a_profile_is_renamed_merged_and_deleted(home, hat):
    hat.threshold = 0.9
    hat.set_attribute("a bare head", -0.5)
    hat.rename("Hats")
    cap = home.profile("a cap", "ann")
    cap.mark("faces", {face(60): True})
    cap.merge_into(hat)
    (only,) = home.profiles()
    assert (only.concept, only.threshold, len(only.marks("faces"))) == ("Hats", 0.9, 41)
    assert only.attributes("faces").set_index("text").loc["a bare head", "weight"] == -0.5
    predicted = only.label("faces").query("source == 'prediction'")
    assert (predicted["label"] == "relevant").equals(predicted["probability"] >= 0.9)
    only.delete()
    assert not home.profiles() and "no marks" in repr(only)


def test_a_pil_image_is_explained_and_starts_a_profile(home, hat, faces_folder):
    picture = Image.open(faces_folder / face(50)).copy()
    of_file = hat.explain("faces", face(50)).probability
    assert hat.explain("faces", picture).probability == pytest.approx(of_file, abs=0.02)
    assert not list(home.folder.glob("examples/*"))
    assert face(50) in list(home.profile_like(picture, "bo").search("faces", k=2)["file"])


def test_dataframes_serve_as_tags_results_and_known_labels(home, faces_folder, tagged, beholder):
    files = [face(n) for n in range(1, 97)]
    with pytest.raises(api.BeholderError, match="names none"):
        home.add("more", faces_folder, tags=pd.DataFrame({"file": ["x.jpg"], "odd": [1]}))
    assert len(home.collections()) == 1
    tags = pd.DataFrame({"file": files, "odd": [True, False] * 48})
    home.add("faces", faces_folder, tags=tags)
    faces = home.add("faces", faces_folder)
    results = pd.DataFrame({"image": files, "correct": [False, True] * 48})
    run = faces.analyze(results, name="Mine")
    assert run.groups.set_index("name").loc["odd", ["total", "correct"]].tolist() == [48, 0]
    assert list(run.select(none_of="odd").results["file"]) == files[1::2]
    assert str(run) + "\n" == beholder("analyze", "faces", "mine")
    assert run.sparql("SELECT (COUNT(*) AS ?n) { ?r a bh:Result }")["n"][0] == 96
    played = faces.simulate(pd.DataFrame({"concept": "a hat", "file": sorted(tagged["hat"])}))
    assert list(played.curve["marks"]) == [10, 20, 50, 100] and played.curve["ap"].iloc[-1] > 0.8


def test_a_sessions_metrics_score_what_was_shown(home):
    profile = home.profile(GUILTY, "ann")
    assert home.sessions().empty and home.metrics().empty
    shown = profile.search("faces", k=10)
    profile.mark("faces", shown.assign(mark=[True] * 3 + [False] * 7))
    home.save_session("ann", "Monday")
    (session,) = home.sessions().itertuples()
    assert (session.name, session.is_open, session.marks) == ("Monday", False, 10)
    assert home.metrics()[["p_at_5", "p_at_10"]].to_numpy().tolist() == [[0.6, 0.3]]


def test_a_study_gives_its_results_as_tables(home):
    design = home.collection("faces").study_template()
    design |= {"concepts": [GUILTY], "sessions": 1, "k": 4, "conditions": design["conditions"][:2]}
    study = home.launch(design)
    take_session(study.stored, participants.consent(study.stored, None), lambda _: "relevant")
    assert list(study.summary()["mean"]) == [1, 1] and study.verify() >= 2
    assert set(study.tables()["marks"]["participant"]) == {"P001"}
    study.exclude("P001", "One answer")
    assert list(study.status()["excluded"]) == [True] and study.summary().empty


@pytest.mark.sqlite
def test_predict_needs_no_home_and_names_what_it_skips(
    hat, beholder, faces_folder, configure, tmp_path
):
    folder, file = tmp_path / "new", tmp_path / "hat.safetensors"
    (folder / "sub").mkdir(parents=True)
    shutil.copy(faces_folder / face(50), folder / "=1.jpg")
    shutil.copy(faces_folder / face(51), folder / "sub/2.jpg")
    (folder / "broken.jpg").write_text("no image")
    hat.threshold = 0.7
    beholder("classifier", "faces", "a hat", "--user", "ann", "--out", file)
    wanted = list(hat.label("faces").set_index("file").loc[[face(50), face(51)], "probability"])

    configure(BEHOLDER_HOME=tmp_path / "none")
    code, out, err = beholder.run("predict", file, folder, "--out", tmp_path / "out.csv")
    assert not code and "Skipped 1 file" in out and "broken.jpg" in err
    table = pd.read_csv(tmp_path / "out.csv")
    assert list(table) == ["file", "probability", "label"]
    assert list(table["file"]) == ["./=1.jpg", "sub/2.jpg"]
    assert list(table["probability"]) == pytest.approx(wanted, abs=0.02)
    beholder("predict", file, folder, "--out", tmp_path / "out.jsonl")
    assert json.loads((tmp_path / "out.jsonl").read_text().splitlines()[0])["file"] == "=1.jpg"
    assert ".csv" in beholder.error("predict", file, folder, "--out", tmp_path / "out.xlsx")

    loaded = api.load(file)
    with pytest.warns(api.BeholderWarning, match="broken.jpg"):
        table = loaded.predict([folder / "broken.jpg", Image.open(folder / "=1.jpg").copy()])
    assert table["probability"].to_dict() == {1: pytest.approx(wanted[0], abs=0.02)}
    assert loaded.threshold == 0.7 and isinstance(loaded, api.Classifier)
    assert loaded.predict(folder / "sub")._repr_html_().count("data:image/jpeg") == 1
    assert not (tmp_path / "none").exists()


def test_a_table_of_images_is_a_dataframe_that_shows_them(hat):
    labels = hat.label("faces")
    assert labels._repr_html_().count("data:image/jpeg") == 48
    some = labels.sort_values("file").head(3).assign(**{"<i>": "<b>bold</b>"})
    assert some._repr_html_().count("data:image/jpeg") == 3
    assert "&lt;b&gt;bold" in some._repr_html_() and "<i>" not in some._repr_html_()
    for plain in (labels.describe(), labels.head(0), labels.groupby("label").count()):
        assert "<table" in plain._repr_html_()
    copy = pickle.loads(pickle.dumps(labels))
    assert type(copy) is pd.DataFrame and copy.equals(labels)


@pytest.mark.parametrize("is_terminal", [True, False])
def test_progress_shows_in_a_terminal_and_not_in_a_pipe(
    cached, faces_folder, monkeypatch, is_terminal
):
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.setattr(sys, "stderr", stream := io.StringIO())
    stream.isatty = lambda: is_terminal
    api.open().add("faces", faces_folder)
    assert "Looking for images" in stream.getvalue() if is_terminal else not stream.getvalue()


def test_homes_that_are_open_at_once_stay_apart(home, hat, warm_cache, faces_folder, tmp_path):
    shutil.copytree(warm_cache, tmp_path / "other/cache")
    with api.open(tmp_path / "other") as other:
        theirs = other.add("theirs", faces_folder)
        other.profile("a hat", "ann").mark(theirs, {face(1): "unsure"})
        assert [each.name for each in home.collections()] == ["faces"]
        assert [len(each.profile("a hat", "ann").marks()) for each in (home, other)] == [40, 1]
        with pytest.raises(api.BeholderError, match="another home's"):
            hat.search(theirs)


def test_only_the_environments_home_follows_its_database_url(empty_home, configure, tmp_path):
    configure(BEHOLDER_DATABASE_URL="postgresql://127.0.0.1/unused")
    assert api.open().settings.database_url and api.open(empty_home).settings.database_url
    other = api.open(tmp_path / "other")
    assert other.collections() == [] and not other.folder.exists()
    other.profile("a hat", "ann").set_attribute("a brim")
    assert (tmp_path / "other/beholder.db").exists()

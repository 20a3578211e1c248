"""Stage 7 through the command line and the workflows, with the real models."""

import csv
import io
import json
import random
import shutil

import numpy as np
import pytest
from PIL import Image

from beholder.core.classifier import load
from beholder.core.encoders.models import Model
from beholder.core.errors import BeholderError
from beholder.core.judgment import Judgment
from beholder.core.learning.simulation import Protocol, taught
from beholder.core.workflows.collections import collections, indexes
from beholder.core.workflows.profiles import classifiers, examples, marking, profiles
from beholder.core.workflows.profiles.labelling import Labelling
from beholder.core.workflows.search import simulations
from beholder.core.workflows.search.context import Context, Search
from beholder.pages.server.served import home
from tests.conftest import FACES, GUILTY, face

pytestmark = pytest.mark.usefixtures("faces")


def concepts_table(path, concepts):
    rows = [f"{concept},{file}\n" for concept, files in concepts.items() for file in files]
    path.write_text("concept,file\n" + "".join(rows))
    return path


def test_stage_7_is_the_default_and_teach_gets_no_precision(beholder, mark):
    assert beholder.json("search", "faces", GUILTY)["stage"] == 7
    mark(dict.fromkeys(beholder.files("faces", GUILTY, "--user", "ann", "--mode", "teach"), "yes"))
    assert beholder.json("sessions")["sessions"][0]["metrics"] == {}
    assert "stage 7" in beholder.error("search", "faces", GUILTY, "--mode", "teach", "--stage", 2)


def test_a_simulation_asks_what_a_person_would_be_asked(beholder, mark, tagged):
    for _ in range(2):
        asked = beholder.files("faces", GUILTY, "--user", "ann", "--mode", "teach", "-k", 10)
        mark({file: file in tagged["hat"] for file in asked})
    index = indexes.index(collections.named(home(), "faces"))
    ranker, _ = simulations.unmarked_ranker(home(), Search("faces", GUILTY))
    answers = np.isin(index.files, list(tagged["hat"]))
    ((_, is_marked),) = taught(ranker, answers, np.ones(FACES, bool), Protocol(checkpoints=(20,)))
    assert (is_marked == ~index.without(profiles.require(home(), "ann", GUILTY).marks)).all()


def test_a_simulation_learns_real_labels_but_not_shuffled_ones(beholder, tagged, tmp_path):
    def ap(concepts, *more):
        curve = beholder.json(
            "simulate", "faces", concepts_table(tmp_path / "c.csv", concepts), *more
        )
        assert list(curve) == ["10", "20", "50", "100"]
        return curve["50"]["ap"]

    real = {"thing one": tagged["glasses"], "thing two": tagged["beard"]}
    assert ap(real) > 0.85 and ap(real, "--noise", 0.4) < 0.6 and ap(real, "--stage", 1) < 0.6
    files = [face(n + 1) for n in range(FACES)]
    shuffled = {f"thing {n}": random.Random(n).sample(files, FACES // 2) for n in range(10)}
    assert ap(shuffled) < 0.58  # A random ranking of 48 images, half of them relevant, gets 0.54.
    assert beholder.json("sessions") == {"sessions": []}


def test_the_group_counts_only_when_chosen(beholder, mark, tagged):
    def hats(*more):
        return len(
            tagged["hat"] & set(beholder.files("faces", GUILTY, "--user", "ann", "-k", 10, *more))
        )

    alone = hats()
    mark({face(n): face(n) in tagged["hat"] for n in range(1, FACES)}, "bo")
    assert hats() == alone < 5 < hats("--group")
    profiles.choose_group(home(), "ann", GUILTY, True)
    assert hats() == hats("--group")


def test_an_uploaded_example_starts_a_concept_without_words(beholder, faces_folder, tagged):
    file = min(tagged["glasses"] & tagged["beard"])
    Image.open(faces_folder / file).save(compressed_again := io.BytesIO(), "JPEG", quality=95)
    image = examples.keep_upload(home(), "mine.jpg", compressed_again.getvalue())
    concept = examples.start(home(), "ann", image, "mine.jpg")
    for stage in (1, 7):
        first, *rest = beholder.files("faces", concept, "--user", "ann", "--stage", stage, "-k", 4)
        assert first == file and set(rest) <= tagged["glasses"] | tagged["beard"]
    with pytest.raises(BeholderError, match="not an image"):
        examples.keep_upload(home(), "notes.jpg", b"text")


def test_marks_survive_a_change_of_model_and_stage_7_uses_both(
    beholder, mark, tagged, faces_folder, tmp_path
):
    hats = sorted(tagged["hat"])
    others = sorted(tagged["sad"] - tagged["hat"])
    mark(dict.fromkeys(hats[:5], "yes") | dict.fromkeys(others[:5], "no"))
    (tmp_path / "few").mkdir()
    for file in hats[5:8] + others[5:10]:
        shutil.copy(faces_folder / file, tmp_path / "few")
    search = ("search", "few", GUILTY, "--positive", "a face", "--user")

    def places_of_hats(found):
        return sum(at for at, result in enumerate(found["results"]) if result["file"] in hats)

    for model, used in ((Model.SIGLIP2, ["siglip2"]), (Model.CLIP, ["clip", "siglip2"])):
        beholder("add", "few", tmp_path / "few", "--model", model)
        found = beholder.json(*search, "ann")
        assert found["models"] == used
        assert places_of_hats(found) < places_of_hats(beholder.json(*search, "bo"))
    assert beholder.json(*search, "ann", "--model", "clip")["results"] != found["results"]
    both = Context.of_profile(home(), "few", GUILTY, "ann")
    classifiers.classifier(both).save(saved := tmp_path / "both.safetensors")
    predicted = load(saved).predict(tmp_path / "few")["probability"]
    assert list(predicted) == pytest.approx(Labelling(both).probabilities, abs=0.02)


@pytest.fixture
def label(beholder, mark, tagged):
    mark({face(n): face(n) in tagged["beard"] for n in range(1, 41)} | {face(41): "unsure"})
    return ("label", "faces", GUILTY, "--user", "ann", "--out")


def test_every_image_gets_a_label_and_marks_are_kept(label, beholder, tagged, tmp_path):
    beholder(*label, tmp_path / "a.csv", "--threshold", 0.3)
    rows = {row["file"]: row for row in csv.DictReader((tmp_path / "a.csv").open())}
    assert len(rows) == FACES and rows.pop(face(41))["label"] == "unsure"
    for file, row in rows.items():
        is_marked = file < face(41)
        relevant = file in tagged["beard"] if is_marked else float(row["probability"]) >= 0.3
        assert row["source"] == ("mark" if is_marked else "prediction")
        assert row["label"] == ("relevant" if relevant else "irrelevant")
    likeliest = [file for file, row in rows.items() if row["source"] == "prediction"][:10]
    assert len(tagged["beard"].intersection(likeliest)) >= 7


def test_labels_as_json_lines_and_as_folders_agree(label, beholder, tmp_path, faces_folder):
    beholder(*label, tmp_path / "a.jsonl")
    beholder(*label, tmp_path / "sorted")
    lines = [json.loads(line) for line in (tmp_path / "a.jsonl").read_text().splitlines()]
    copies = {(path.parent.name, path.name) for path in (tmp_path / "sorted").glob("*/*")}
    assert copies == {(line["label"], line["file"]) for line in lines}
    assert "not empty" in beholder.error(*label, tmp_path / "sorted")
    assert "only read" in beholder.error(*label, faces_folder / "sorted")


def test_an_audit_gives_estimates_once_finished_and_teaches_nothing(label):
    def labelling():
        return Labelling(Context.of_profile(home(), "faces", GUILTY, "ann"))

    before = labelling()
    first, *rest = before.start_audit().pool
    assert not {first, *rest} & set(before.profile.marks)
    marking.put(home(), "ann", GUILTY, dict.fromkeys(rest, Judgment.RELEVANT), "audit")
    assert labelling().quality() is None
    marking.put(home(), "ann", GUILTY, {first: Judgment.RELEVANT}, "audit")
    assert labelling().quality().relevant.value >= 6  # Of the 7 that are left.
    assert (labelling().probabilities == before.probabilities).all()

"""A classifier gives the profile's probabilities anywhere, from a file that is checked."""

import csv
import hashlib
import io
import json
import shutil

import numpy as np
import pytest
from PIL import Image
from safetensors import safe_open
from safetensors.numpy import load_file, save_file

from beholder.core.classifier import load
from beholder.core.encoders import engines
from beholder.core.encoders.models import Model
from beholder.core.encoders.pixels import pixels
from beholder.core.errors import BeholderError
from beholder.core.judgment import Judgment
from beholder.core.workflows.profiles import classifiers, marking, profiles
from beholder.core.workflows.profiles.labelling import Labelling
from beholder.core.workflows.search.context import Context
from beholder.pages.server.served import home
from tests.conftest import GUILTY, face, move_home


def context():
    return Context.of_profile(home(), "faces", GUILTY, "ann")


def metadata(path):
    with safe_open(path, "numpy") as file:
        return file.metadata()


@pytest.fixture
def saved(faces, mark, tagged, tmp_path):
    mark({face(n): face(n) in tagged["beard"] for n in range(1, 31)})
    profiles.set_threshold(context().profile, 0.3)
    classifiers.classifier(context()).save(path := tmp_path / "guilty.safetensors")
    return path


@pytest.fixture
def few(faces_folder, tmp_path):
    (folder := tmp_path / "few" / "deep").mkdir(parents=True)
    for number in range(31, 39):
        shutil.copy(faces_folder / face(number), folder)
    return folder.parent


def test_it_agrees_with_label_and_creates_no_home(saved, few, beholder, tmp_path, monkeypatch):
    beholder("label", "faces", GUILTY, "--user", "ann", "--out", table := tmp_path / "labels.csv")
    labelled = {f"deep/{row['file']}": row for row in csv.DictReader(table.open())}
    move_home(monkeypatch, tmp_path / "none")
    steps = []
    predicted = load(saved).predict(few, lambda *step: steps.append(step[1:]))
    assert list(predicted) == ["file", "probability", "label"] and steps[-1] == (8, 8)
    for file, probability, label in predicted.itertuples(index=False):
        assert probability == pytest.approx(float(labelled[file]["probability"]), abs=0.005)
        assert label == ("relevant" if probability >= 0.3 else "irrelevant")
    assert len(predicted) == 8 and not (tmp_path / "none").exists()


def test_one_taught_on_ready_vectors_agrees_with_label_too(cached, few, mark, beholder, tmp_path):
    files = sorted(path.relative_to(few).as_posix() for path in few.rglob("*.jpg"))
    pictures = [pixels(Image.open(few / file), Model.CLIP) for file in files]
    vectors = engines.for_images(Model.CLIP, None, allows_int8=False).images(pictures)
    np.savez(tmp_path / "ready.npz", files=files, vectors=vectors)
    beholder("add", "faces", few, "--vectors", tmp_path / "ready.npz")
    mark({files[0]: "yes", files[1]: "no"})
    classifiers.classifier(context()).save(path := tmp_path / "ready.safetensors")
    labelled = {label.file: label.probability for label in Labelling(context()).labels()}
    predicted = load(path).predict(few)
    assert list(predicted["probability"]) == pytest.approx([labelled[f] for f in files], abs=0.003)


def test_a_path_and_a_pil_image_however_it_is_stored_give_one_probability(saved, faces_folder):
    path, turned = faces_folder / face(40), io.BytesIO()
    (exif := Image.Exif())[274] = 6
    with Image.open(path) as unread, Image.open(path) as read:
        read.transpose(Image.Transpose.ROTATE_90).save(turned, "PNG", exif=exif)
        pictures = [path, str(path), unread, read, read.convert("RGBA"), Image.open(turned)]
        predicted = load(saved).predict(pictures)
        assert read.size == unread.size and read.tobytes() == unread.tobytes()
    (alone,) = load(saved).predict(path)["probability"]
    assert list(predicted["probability"]) == pytest.approx([alone] * 6, abs=0.005)


def test_unreadable_files_are_named_and_the_others_keep_their_places(saved, few):
    (few / "broken.jpg").write_text("no picture")
    (few / "raw.cr2").write_text("raw")
    classifier = load(saved)
    assert list(classifier.predict(few).attrs["skipped"]) == ["broken.jpg", "raw.cr2"]
    predicted = classifier.predict([few / "gone.jpg", few / "deep" / face(31)])
    assert list(predicted.index) == [1]
    assert list(predicted.attrs["skipped"]) == [str(few / "gone.jpg")]
    assert classifier.predict([]).empty
    (few / "empty").mkdir()
    for images, said in (
        (few / "broken.jpg", "No image can be read"),
        (few / "empty", "holds no images"),
        (few / "gone", "no file or folder"),
        ([np.zeros((8, 8, 3))], "not ndarray"),
    ):
        with pytest.raises(BeholderError, match=said):
            classifier.predict(images)


def test_the_file_holds_the_audit_while_that_measures_the_model(saved, tagged, mark):
    assert load(saved).audit is None
    index = context().index
    drawn = Labelling(context()).start_audit().pool
    answers = (Judgment.IRRELEVANT, Judgment.RELEVANT)
    marks = {image: answers[index.files[index.rows[image]] in tagged["beard"]] for image in drawn}
    marking.put(home(), "ann", GUILTY, marks, "audit")
    classifiers.classifier(context()).save(saved)
    audit, quality = load(saved).audit, Labelling(context()).quality()
    assert (audit.images, audit.precision, audit.recall) == (48, quality.precision, quality.recall)
    mark({face(1): face(1) not in tagged["beard"]})
    assert classifiers.classifier(context()).audit is None


def test_the_file_is_as_its_page_in_the_docs_says(saved, tmp_path):
    texts, tensors = metadata(saved), load_file(saved)
    assert {name: each.shape for name, each in tensors.items()} == {
        "intercept": (1,),
        "weights.0": (512,),
    }
    said = texts.pop("sha256")
    assert sorted(texts) == [
        "audit",
        "concept",
        "encoders",
        "format",
        "int8",
        "threshold",
        "version",
    ]
    content = "".join(f"{texts[key]}\n" for key in sorted(texts)).encode()
    content += tensors["intercept"].tobytes() + tensors["weights.0"].tobytes()
    assert said == hashlib.sha256(content).hexdigest()
    assert json.loads(texts["threshold"]) == 0.3 and str(tmp_path) not in str(texts)
    scores = context().space.vectors @ tensors["weights.0"] + tensors["intercept"]
    assert scores == pytest.approx(Labelling(context()).log_odds, abs=1e-4)


def test_a_damaged_or_foreign_or_newer_file_is_refused(saved, tmp_path):
    whole, other = saved.read_bytes(), tmp_path / "other.safetensors"
    flipped = [
        whole[:at] + bytes([whole[at] ^ 1]) + whole[at + 1 :] for at in range(0, len(whole), 7)
    ]
    for content in (b"", b"text", whole[:-1], whole + b"\0", *flipped):
        other.write_bytes(content)
        with pytest.raises(BeholderError, match="is damaged"):
            load(other)
    save_file(load_file(saved), other)
    with pytest.raises(BeholderError, match="no Beholder classifier"):
        load(other)
    save_file(load_file(saved), other, metadata(saved) | {"version": "2"})
    with pytest.raises(BeholderError, match="newer Beholder"):
        load(other)
    with pytest.raises(BeholderError, match="no file"):
        load(tmp_path)


def test_saving_overwrites_no_other_kind_of_file(saved, tmp_path):
    with pytest.raises(BeholderError, match="safetensors"):
        load(saved).save(tmp_path / "marks.csv")
    assert (tmp_path / "marks.csv").read_text().startswith("file,mark")

"""Nothing that happens after a launch changes what a study's participants get."""

import shutil
import zipfile
from dataclasses import replace

import pytest
from PIL import Image

from beholder.core.errors import BeholderError
from beholder.core.images import identity
from beholder.core.learning.evidence import Strengths
from beholder.core.learning.prior import Scales
from beholder.core.studies import design
from beholder.core.workflows.collections import collections, indexing
from beholder.core.workflows.search import context
from beholder.core.workflows.storage import backups
from beholder.core.workflows.studies import lifecycle, participants, taking_part
from beholder.core.workflows.studies.results import StudyResults
from beholder.pages.server.served import home
from benchmarks.simulated_participant import take_session
from tests.conftest import GUILTY, face
from tests.test_released import RELEASED

CONDITIONS = [{"name": f"Stage {stage}", "stage": stage} for stage in (2, 6, 7)]
DESIGN = {"name": "S", "collection": "set", "concepts": [GUILTY], "k": 3, "rounds": 2}


@pytest.fixture
def folder(cached, faces_folder, tmp_path):
    indexing.add(home(), "set", copy := shutil.copytree(faces_folder, tmp_path / "set"))
    return copy


@pytest.fixture
def study(folder):
    values = DESIGN | {"sessions": 1, "conditions": CONDITIONS}
    return lifecycle.launch(home(), design.checked(values))[0]


def rankings_of_a_new_participant():
    home.cache_clear()
    study = lifecycle.named(home(), "S")
    person = participants.consent(study, None)
    take_session(study, person, lambda file: "relevant" if file < face(40) else "irrelevant")
    table = StudyResults(study).records.rankings.query(f"participant == '{person.pseudonym}'")
    return table[["round", "condition", "file", "image", "score"]].round(5).to_numpy().tolist()


def snapshots():
    return list(home().snapshots.glob("*.npz"))


def test_adds_a_lost_cache_and_an_upgrade_change_nothing(study, folder, monkeypatch, beholder):
    first = rankings_of_a_new_participant()
    for file in {row[2] for row in first[:5]}:
        (folder / file).unlink()
    Image.new("RGB", (64, 64), "red").save(folder / "new.jpg")
    done = indexing.add(home(), "set", folder)
    assert done.added == 1 and done.left
    shutil.rmtree(home().cache)
    monkeypatch.setattr(context, "PHRASES", ["a later release's", "vocabulary"])
    for settings in (Strengths, Scales):
        later = tuple(value * 2 for value in settings.__init__.__defaults__)
        monkeypatch.setattr(settings.__init__, "__defaults__", later)
    assert rankings_of_a_new_participant() == first
    assert "All of 12 rankings" in beholder("study", "verify", "S")
    assert not list(home().cache.glob("*.vectors"))


def test_participants_see_the_pictures_without_the_cache_and_the_files(study, folder):
    taking_part.start_session(person := participants.consent(study, None))
    items = taking_part.step(study, person).items
    before = [taking_part.item_picture(home(), item, False) for item in items]
    for lost in (folder, home().cache):
        shutil.rmtree(lost)
    for is_enlarged in (False, True):
        assert [taking_part.item_picture(home(), item, is_enlarged) for item in items] == before
    assert all(before)


def test_a_damaged_snapshot_is_named_and_never_ranked_from(study):
    (file,) = snapshots()
    file.write_bytes(file.read_bytes().replace(b"face_001", b"face_00X"))
    with pytest.raises(BeholderError, match="Copy it back from a backup"):
        rankings_of_a_new_participant()


@pytest.mark.sqlite
def test_a_snapshot_is_in_backups_and_goes_with_the_last_study_that_names_it(study, tmp_path):
    first, twin = rankings_of_a_new_participant(), study.design.model_copy(update={"name": "Twin"})
    backups.backup(home(), with_study := tmp_path / "with.zip")
    lifecycle.delete(lifecycle.launch(home(), twin)[0])
    assert len(snapshots()) == 1
    lifecycle.delete(replace(study, home=home()))
    assert not snapshots()
    backups.backup(home(), without := tmp_path / "without.zip")
    backups.restore(home(), with_study, None)
    aside = backups.restore(home(), without, None).aside
    assert not snapshots()
    backups.restore(home(), aside, None)
    assert rankings_of_a_new_participant() == first


@pytest.fixture
def released(empty_home):
    """Gives the folder of its collection."""
    zipfile.ZipFile(RELEASED / "backup.zip").extractall(empty_home)
    return empty_home / "samples" / "faces"


@pytest.mark.sqlite
def test_a_released_study_is_pinned_before_its_collection_changes(released, beholder):
    (released / face(1)).unlink()
    assert beholder.json("add", "Cartoon faces", released)["images"] == 39
    shutil.rmtree(home().cache)
    assert "All of 12 rankings" in beholder("study", "verify", "S")


@pytest.mark.sqlite
def test_a_released_study_that_lacks_an_image_keeps_its_collection(released, beholder):
    cache = home().cache / "clip-images.vectors"
    whole = cache.read_bytes()
    damaged = whole.replace(bytes.fromhex(identity.file_hash(released / face(1))), bytes(32))
    cache.write_bytes(damaged)
    (released / face(1)).unlink()
    assert "until the study S" in beholder.error("add", "Cartoon faces", released)
    assert collections.named(home(), "Cartoon faces").images == 40
    cache.write_bytes(whole)
    assert "All of 12 rankings" in beholder("study", "verify", "S")

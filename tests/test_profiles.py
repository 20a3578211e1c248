import shutil

import pytest

from beholder.core.attributes.attribute import Attribute
from beholder.core.errors import BeholderError
from beholder.core.learning.stage import Stage
from beholder.core.workflows.collections import pictures
from beholder.core.workflows.profiles import profiles
from beholder.core.workflows.profiles.labelling import Labelling
from beholder.core.workflows.search.context import Context
from beholder.core.workflows.sessions import sessions
from beholder.pages.server.served import home
from tests.conftest import FACES, GUILTY, face

pytestmark = pytest.mark.usefixtures("faces")
STEERED = [stage.value for stage in Stage][1:]


def by_file(concept, user="ann"):
    marks = profiles.require(home(), user, concept).marks
    return {file: marks[image] for image, file in pictures.file_names(home(), list(marks)).items()}


@pytest.mark.parametrize("stage", STEERED)
def test_marks_steer_each_stage_to_what_the_user_means(beholder, mark, tagged, stage):
    meant = tagged["glasses"]
    mark({face(n): face(n) in meant for n in range(1, 51)})

    def hits(stage):
        return len(
            meant.intersection(
                beholder.files("faces", GUILTY, "--user", "ann", "--stage", stage, "-k", 10)
            )
        )

    assert hits(stage) >= hits(1) + 3


@pytest.mark.parametrize("stage", STEERED)
def test_one_users_profile_never_changes_anothers_ranking(beholder, mark, tagged, stage):
    def results(*user):
        return beholder.json("search", "faces", GUILTY, "--stage", stage, "-k", FACES, *user)

    mark({face(1): "yes", face(2): "no"}, user="bo")
    before = results("--user", "bo"), results()
    mark(dict.fromkeys(tagged["hat"], "yes"))
    profiles.edit_attribute(home(), "ann", GUILTY, Attribute("a hat", True))
    assert (results("--user", "bo"), results()) == before


def test_the_baseline_only_leaves_out_what_is_marked(beholder, mark):
    everything = beholder.files("faces", GUILTY, "--stage", 1, "-k", 1000)
    mark(dict(zip(everything, ["relevant", "irrelevant", "unsure"], strict=False)))
    left = beholder.files(
        "faces", " A person  looking GUILTY", "--user", "ANN", "--stage", 1, "-k", 1000
    )
    assert len(everything) == FACES and left == everything[3:]


def test_a_profile_steers_another_collection(beholder, mark, tagged, faces_folder, tmp_path):
    (tmp_path / "more").mkdir()
    for n in range(51, FACES + 1):
        shutil.copy(faces_folder / face(n), tmp_path / "more")
    beholder("add", "more", tmp_path / "more")
    mark({face(n): face(n) in tagged["hat"] for n in range(1, 51)})
    ann, bo = (beholder.files("more", GUILTY, "--user", user, "-k", 10) for user in ("ann", "bo"))
    assert len(tagged["hat"] & set(ann)) > len(tagged["hat"] & set(bo))


def test_edits_to_attributes_stay_in_the_profile(beholder):
    def weights(*more):
        found = beholder.json("search", "faces", GUILTY, "--user", "ann", *more)
        return {each["text"]: each["weight"] for each in found["attributes"]}

    first, second, *_ = weights()
    for edit in (
        Attribute(first.upper(), True, 0),
        Attribute(second, True, 0.25),
        Attribute("a cap", False),
    ):
        profiles.edit_attribute(home(), "ann", GUILTY, edit)
    assert first not in weights() and (weights()[second], weights()["a cap"]) == (0.25, 1)
    assert weights("--positive", "tears") == {second: 0.25, "a cap": 1, "tears": 1}
    assert "tears" not in weights()


def test_a_renamed_concept_answers_to_both_names_and_only_for_its_user(mark):
    for user in ("ann", "bo"):
        mark({face(1): "yes"}, user)
    mark({face(2): "yes"}, concept="taken")
    with pytest.raises(BeholderError, match="Merge"):
        profiles.rename(profiles.require(home(), "ann", GUILTY), "Taken")
    profiles.rename(profiles.require(home(), "ann", GUILTY), "Guilt")
    assert by_file("guilt") == by_file(GUILTY) == {face(1): "relevant"}
    assert (list(profiles.taught(home(), "ann")), list(profiles.taught(home(), "bo"))) == (
        ["taken", "Guilt"],
        [GUILTY],
    )


def test_in_a_merge_the_later_mark_stands_and_a_delete_takes_both(mark, beholder):
    mark({face(1): "yes", face(2): "yes"}, concept="old")
    mark({face(2): "no", face(3): "no"}, concept="new")
    mark({face(3): "unsure"}, concept="old")
    profiles.edit_attribute(home(), "ann", "old", Attribute("tears", True))
    profiles.merge(profiles.require(home(), "ann", "old"), profiles.require(home(), "ann", "new"))
    assert (
        by_file("old")
        == by_file("new")
        == {face(1): "relevant", face(2): "irrelevant", face(3): "unsure"}
    )
    assert profiles.require(home(), "ann", "new").edits == (Attribute("tears", True),)
    profiles.delete(profiles.require(home(), "ann", "new"))
    assert profiles.find(home(), "ann", "old") is None
    assert beholder.json("sessions")["sessions"][0]["marks"] == {}


def test_a_query_longer_than_the_model_reads_gets_a_notice(beholder):
    assert "longer than" in beholder.run("search", "faces", "dog " * 90, "--stage", 1)[2]
    assert "limit" in beholder.error("search", "faces", "dog " * 900)
    assert "empty" in beholder.error("search", "faces", " ")


def test_a_merged_mark_keeps_its_age_and_goes_with_its_session(mark):
    mark({face(1): "yes", face(2): "yes"}, concept="first")
    monday = sessions.current(home(), "ann").id
    sessions.save(home(), monday, "", "")
    mark({face(1): "no"}, concept="second")
    mark({face(3): "no"}, concept="third")
    for source in ("first", "second"):
        profiles.merge(
            profiles.require(home(), "ann", source), profiles.require(home(), "ann", "third")
        )
    assert by_file("third")[face(1)] == "irrelevant"
    sessions.delete(home(), monday, with_marks=True)
    assert set(by_file("third")) == {face(1), face(3)}


def test_a_renamed_concept_is_searched_in_its_first_words(mark, beholder):
    mark({face(1): "yes"})
    before = beholder.files("faces", GUILTY, "--user", "ann")
    profiles.rename(profiles.require(home(), "ann", GUILTY), "Pilot 3")
    assert beholder.files("faces", "pilot 3", "--user", "ann") == before


def test_of_an_export_only_ones_own_standing_marks_are_imported(mark, beholder, tmp_path):
    mark({face(1): "yes", face(2): "no"})
    mark({face(3): "yes"}, user="bo")
    mark({face(1): "no"})
    beholder("export", "--out", tmp_path / "out")
    beholder("label", "faces", GUILTY, "--user", "ann", "--out", tmp_path / "labels.csv")
    for concept, table in {"log": "out/marks.csv", "labels": "labels.csv"}.items():
        beholder("mark", "faces", concept, tmp_path / table, "--user", "ann")
        assert by_file(concept) == by_file(GUILTY)
    assert "another user" in beholder.error(
        "mark", "faces", GUILTY, tmp_path / "out/marks.csv", "--user", "cy"
    )


def test_an_audit_is_held_out_however_it_is_marked_and_only_while_it_is_on_record(mark):
    def labelling():
        return Labelling(Context.of_profile(home(), "faces", GUILTY, "ann"))

    mark({face(1): "yes"})
    drawn = pictures.file_names(home(), labelling().start_audit().pool[:5])
    mark(dict.fromkeys(drawn.values(), "yes"))
    assert len(labelling().profile.fitted) == 1 and labelling().quality() is None
    sessions.delete(home(), sessions.current(home(), "ann").id, with_marks=False)
    assert len(labelling().profile.fitted) == 6 and labelling().quality() is None

"""Once a profile has marks, an image's probability does not depend on the images beside it."""

import shutil

import pytest

from beholder.core.judgment import Judgment
from beholder.core.workflows.collections import collections, indexing
from beholder.core.workflows.profiles import descriptions, examples, marking, profiles
from beholder.core.workflows.profiles.labelling import Labelling
from beholder.core.workflows.search import new_rounds
from beholder.core.workflows.search.context import Context, Search
from beholder.core.workflows.search.suggestions import Suggested
from beholder.core.workflows.sessions import rounds
from beholder.pages.server.served import home
from tests.conftest import FACES, GUILTY, face, move_home

EVERY = range(1, FACES + 1)


@pytest.fixture
def add(cached, faces_folder, tmp_path):
    """Makes these faces, and no others, a collection's."""

    def add_faces(name, numbers):
        shutil.rmtree(folder := tmp_path / name, ignore_errors=True)
        folder.mkdir()
        for number in numbers:
            shutil.copy2(faces_folder / face(number), folder)
        indexing.add(home(), name, folder)

    return add_faces


@pytest.fixture
def teach(mark, tagged):
    def mark_beards(collection, numbers, **whose):
        mark({face(n): face(n) in tagged["beard"] for n in numbers}, collection=collection, **whose)

    return mark_beards


def context(collection, concept=GUILTY):
    return Context.of_profile(home(), collection, concept, "ann")


def chances(collection, concept=GUILTY):
    return {
        each.file: each.probability for each in Labelling(context(collection, concept)).labels()
    }


def assert_agree(some, others):
    shared = some.keys() & others.keys()
    assert shared
    assert {f: some[f] for f in shared} == pytest.approx({f: others[f] for f in shared}, abs=1e-4)


def test_a_folder_of_one_a_part_and_a_larger_collection_all_agree(add, teach):
    add("taught", range(1, 61))
    teach("taught", range(1, 21))
    for name, numbers in (("one", [50]), ("part", range(15, 55)), ("all", EVERY)):
        add(name, numbers)
        assert_agree(chances(name), chances("taught"))
        assert descriptions.in_words(context(name), 6) == descriptions.in_words(
            context("taught"), 6
        )


def test_the_taught_collection_may_grow_shrink_and_go(add, teach):
    add("taught", range(1, 41))
    add("other", range(30, 50))
    teach("taught", range(1, 21))
    before = chances("other")
    teach("taught", range(1, 21), user="bo")
    for numbers in (EVERY, [35]):
        add("taught", numbers)
        assert_agree(chances("taught"), before)
    bos = Labelling(Context.of_profile(home(), "other", GUILTY, "bo")).labels()
    assert_agree({each.file: each.probability for each in bos}, before)
    collections.remove(collections.named(home(), "taught"))
    home().close()
    assert_agree(chances("other"), before)


def test_a_first_mark_in_a_tiny_collection_does_not_hold_the_profile_back(add, teach):
    add("one", [1])
    add("all", EVERY)
    teach("one", [1])
    assert min(chances("all").values()) > 1e-4
    teach("all", range(2, 21))
    carried = chances("all")
    profiles.delete(context("all").profile)
    assert not list(home().snapshots.glob("*.npz"))
    teach("all", range(1, 21))
    assert_agree(carried, chances("all"))


def test_a_mark_in_a_collection_that_has_more_than_doubled_takes_it_anew(add, teach):
    add("taught", range(1, 11))
    teach("taught", range(1, 6))
    add("taught", range(1, 21))
    teach("taught", [6])
    assert context("taught").references
    add("taught", EVERY)
    teach("taught", [7])
    assert not context("taught").references


def test_a_mark_that_is_unsure_or_audits_brings_no_reference(add, teach, mark):
    add("taught", range(1, 41))
    add("other", range(41, 97))
    teach("taught", range(1, 21))
    before = chances("taught")
    mark({face(41): "unsure"}, collection="other")
    drawn = Labelling(context("other")).start_audit().pool
    marking.put(home(), "ann", GUILTY, dict.fromkeys(drawn, Judgment.RELEVANT), "audit")
    assert_agree(chances("taught"), before)
    assert Labelling(context("other")).quality()


def test_marks_on_a_page_count_their_collection_and_every_round_is_made_again(add, teach):
    add("taught", range(1, 41))
    add("other", range(30, 97))
    teach("taught", range(1, 21))
    shown = []
    for collection in ("taught", "other", "other", "taught"):
        shown.append(
            new_rounds.batch(Context(home(), Search(collection, GUILTY, "ann")), Suggested())
        )
        event = marking.MarkEvent(
            id=f"mark number {len(shown)}",
            profile=shown[-1].profile_uid,
            image=shown[-1].pool[0],
            judgment=Judgment.RELEVANT,
            round=shown[-1].id,
        )
        marking.record(home(), [event])
    assert [len(each.rankings[0].settings.references) for each in shown] == [0, 1, 2, 2]
    assert_agree(chances("taught"), chances("other"))
    home().close()
    for each in (rounds.find(home(), one.id) for one in shown):
        assert rounds.reproduce(each, each.rankings[0]).images == each.rankings[0].images


def test_a_merge_brings_the_references_as_they_were(add, teach):
    add("taught", range(1, 61))
    add("other", range(61, 97))
    teach("taught", range(1, 21))
    before = chances("other")
    profiles.delete(context("other").profile)
    teach("taught", range(1, 21), concept="beards")
    add("taught", range(1, 21))
    profiles.choose_group(home(), "ann", GUILTY, False)
    profiles.merge(context("other", "beards").profile, context("other").profile)
    assert_agree(chances("other"), before)


def test_an_import_finds_the_taught_collection_even_if_it_was_removed(
    add, teach, beholder, tmp_path, monkeypatch, warm_cache
):
    add("taught", range(1, 61))
    teach("taught", range(1, 21))
    before = chances("taught")
    beholder("export", "--out", export := tmp_path / "export.zip")
    move_home(monkeypatch, tmp_path / "elsewhere")
    shutil.copytree(warm_cache, tmp_path / "elsewhere" / "cache")
    beholder("import", export)
    add("two", [1, 50])
    add("same", range(1, 61))
    collections.remove(collections.named(home(), "same"))
    assert_agree(chances("two"), before)


def test_an_uploaded_example_keeps_the_first_collection_that_is_searched(add, faces_folder):
    add("first", range(1, 61))
    add("one", [50])
    image = examples.keep_upload(home(), "mine.jpg", (faces_folder / face(90)).read_bytes())
    concept = examples.start(home(), "ann", image, "mine.jpg")
    assert_agree(chances("first", concept), chances("one", concept))
    examples.join(home(), "ann", GUILTY, image)
    assert_agree(chances("first"), chances("one"))


def test_a_snapshot_that_is_lost_is_taken_again(add, teach):
    add("taught", range(1, 61))
    add("one", [50])
    teach("taught", range(1, 21))
    (snapshot,) = home().snapshots.glob("*.npz")
    whole = snapshot.read_bytes()
    snapshot.write_bytes(whole[:-1])
    assert_agree(chances("one"), chances("taught"))
    assert snapshot.read_bytes() == whole

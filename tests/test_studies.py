"""Studies with simulated participants, on the cartoon faces."""

import zipfile
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest

from beholder.core.errors import BeholderError
from beholder.core.judgment import Judgment
from beholder.core.studies import design
from beholder.core.workflows.collections import collections
from beholder.core.workflows.profiles import profiles
from beholder.core.workflows.profiles.marking import MarkEvent
from beholder.core.workflows.sessions import sessions
from beholder.core.workflows.storage import exports
from beholder.core.workflows.studies import lifecycle, participants, taking_part
from beholder.core.workflows.studies.participants import Standing
from beholder.core.workflows.studies.results import StudyResults
from beholder.db import base
from beholder.pages.server.served import home
from benchmarks.simulated_participant import behind, take_session
from benchmarks.study_checks import largest_differences
from tests.conftest import GUILTY, every_row
from tests.llm_server import reply, serving

pytestmark = pytest.mark.usefixtures("faces")

CONDITIONS = [
    {"name": "Plain CLIP", "stage": 1},
    {"name": "=mine & <b>", "stage": 7},
    {"name": "Bare prior", "stage": 7, "profile": False},
]
SMALL = {
    "name": "Small",
    "collection": "faces",
    "concepts": [GUILTY],
    "k": 5,
    "rounds": 2,
    "sessions": 2,
    "gap_hours": 0,
    "conditions": CONDITIONS,
}


def launch(**changes):
    return lifecycle.launch(home(), design.checked(SMALL | changes))[0]


def liking(meant):
    return lambda file: Judgment.RELEVANT if file in meant else Judgment.IRRELEVANT


def complete(study, meant, **how):
    person = participants.consent(study, None)
    while person.standing is not Standing.DONE:
        person = take_session(study, person, liking(meant), **how)
    return person


@pytest.fixture
def later(monkeypatch):
    def move_on(hours):
        then = base.now() + timedelta(hours=hours)
        monkeypatch.setattr(base, "now", lambda: then)

    return move_on


@pytest.mark.parametrize("presentation", ["pooled", "separate"])
def test_the_download_agrees_with_other_libraries(beholder, tagged, tmp_path, presentation):
    (tmp_path / "d.toml").write_text(
        design.checked(
            SMALL
            | {
                "presentation": presentation,
                "conditions": [*CONDITIONS[::2], {"name": "mine", "stage": 7}],
            }
        ).toml()
    )
    assert "take_part=" in beholder("study", "launch", tmp_path / "d.toml")
    study = lifecycle.named(home(), "small")
    people = [complete(study, tagged[tag]) for tag in ("glasses", "beard", "hat", "earrings") * 2]
    participants.set_excluded(people[0], True, "A pilot")
    beholder("study", "export", "Small", "--out", tmp_path / "all.zip")
    zipfile.ZipFile(tmp_path / "all.zip").extractall(tmp_path / "all")
    assert max(largest_differences(tmp_path / "all").values()) < 1e-9
    assert (
        "7 participants were analysed and 1 excluded" in (tmp_path / "all/report.html").read_text()
    )
    assert "All of 84 rankings" in beholder("study", "verify", "Small")
    everything = b"".join(path.read_bytes() for path in (tmp_path / "all").rglob("*.*"))
    assert not any(
        secret.encode() in everything for secret in (study.token, people[1].token, people[1].user)
    )


def test_a_profile_carries_over_sessions_and_is_its_owners(tagged):
    study = launch(rounds=3)
    for tag in ("glasses", "beard") * 3:
        complete(study, tagged[tag])
    results = StudyResults(study)
    scores = results.scores.pivot_table("precision", "step", "condition")
    gains = scores["=mine & <b>"] - scores["Bare prior"]
    assert gains[1] == 0 < gains[4]
    is_own = results.ownership["profile"] == results.ownership["scored_on"]
    assert results.ownership[is_own]["ap"].mean() > results.ownership[~is_own]["ap"].mean() + 0.05
    parts = results.marks.groupby(["participant", "image"])["session"].nunique()
    assert parts.max() == 1
    files = results.files()
    assert b"<b>" not in files["report.html"] and rb"mine \& " in files["table.tex"]
    assert b"'=mine" in files["scores.csv"]


def test_participants_are_in_no_list_group_or_export(tagged):
    complete(launch(), tagged["hat"])
    assert profiles.user_names(home()) == profiles.others(home(), "ann", GUILTY) == []
    assert (
        sessions.matching(home(), sessions.Filter()) == sessions.concept_names(home(), None) == []
    )
    assert (
        exports.export(home(), exports.Format.CSV, sessions.Filter())["marks.csv"].count(b"\n") == 1
    )


def test_a_launch_freezes_the_design_and_the_attributes(configure, tagged):
    with serving() as llm:
        configure(BEHOLDER_LLM_URL=llm.url)
        study = launch()
        llm.body = reply("something else")
        complete(study, tagged["hat"])
    used = {r.attributes for each in StudyResults(study).records.rounds for r in each.rankings[1:]}
    assert used == {study.attributes[GUILTY]} and len(llm.requests) == 1
    with pytest.raises(BeholderError, match="frozen"):
        launch(k=3)
    with pytest.raises(BeholderError, match="Delete the study first"):
        collections.remove(collections.named(home(), "faces"))


def test_a_draft_is_replaced_only_by_its_own_id(beholder, tmp_path):
    draft = lifecycle.save_draft(home(), design.checked(SMALL))
    namesake = design.checked(SMALL | {"name": "small", "k": 3})
    with pytest.raises(BeholderError, match="already a draft named Small"):
        lifecycle.save_draft(home(), namesake)
    (tmp_path / "d.toml").write_text(namesake.toml())
    assert "already a draft" in beholder.error("study", "launch", tmp_path / "d.toml")
    assert lifecycle.every(home()) == [draft]
    assert launch().id == draft.id
    lifecycle.delete(draft)
    with pytest.raises(BeholderError, match="deleted"):
        lifecycle.save_draft(home(), namesake, draft)


def test_a_draft_is_launched_once_and_as_it_was_seen():
    seen = lifecycle.save_draft(home(), design.checked(SMALL))
    changed = lifecycle.save_draft(home(), design.checked(SMALL | {"k": 3}), seen)
    with pytest.raises(BeholderError, match="changed meanwhile"):
        lifecycle.launch_draft(seen)
    with ThreadPoolExecutor() as pool:
        clicks = [pool.submit(lifecycle.launch_draft, changed) for _ in range(2)]
    first, second = sorted(clicks, key=lambda click: bool(click.exception()))
    assert lifecycle.every(home()) == [first.result()[0]]
    assert "launched already" in str(second.exception())


@pytest.mark.parametrize("fresh_parts", [True, False])
def test_a_design_launches_only_if_no_part_can_run_out_of_images(fresh_parts):
    shape = {"k": 4, "rounds": 3, "sessions": 2, "fresh_parts": fresh_parts}
    many = [{"name": f"c{n}", "stage": 1} for n in range(6)]
    with pytest.raises(BeholderError, match=f"needs {112 if fresh_parts else 128}"):
        launch(**shape, conditions=many)
    assert lifecycle.every(home()) == []
    assert launch(**shape, conditions=many[:4]).state == "open"


def test_names_that_are_spaced_oddly_reach_the_results(tagged):
    concepts = ["a cute  animal", "a\u00a0sad\tface"]
    conditions = [{"name": "Plain  CLIP", "stage": 1}, {"name": "My\n\nown", "stage": 7}]
    odd = {"name": "A  study", "collection": " FACES", "rounds": 1, "sessions": 1}
    complete(launch(**odd, concepts=concepts, conditions=conditions), tagged["hat"])
    results = StudyResults(lifecycle.named(home(), "a study"))
    assert set(results.scores["concept"]) == set(results.study.attributes) == set(concepts)
    assert b"{My own}" in results.files()["table.tex"] and results.not_reproduced() == (0, 4)


def test_a_preview_leaves_nothing(tagged, empty_home):
    before = every_row()
    complete(lifecycle.preview(home(), design.checked(SMALL | {"gap_hours": 24})), tagged["hat"])
    assert lifecycle.every(home()) == []
    lifecycle.end_previews(home())
    assert every_row() == before


def test_the_gap_between_sessions_is_kept(tagged, later):
    study = launch(gap_hours=24)
    person = take_session(study, participants.consent(study, None), liking(tagged["hat"]))
    with pytest.raises(BeholderError, match="not open"):
        taking_part.start_session(person)
    later(25)
    assert participants.every(study)[0].standing is Standing.ACTIVE


def test_a_newcomer_takes_the_order_of_one_who_dropped_out(tagged, later):
    study = launch(sessions=4, rounds=1)
    done = [complete(study, tagged["hat"]) for _ in range(3)]
    leaver = participants.consent(study, None)
    later(100)
    assert participants.consent(study, None).orders == leaver.orders not in [p.orders for p in done]


def test_prolifics_id_leads_back_to_the_same_person_and_the_study_fills_and_closes():
    study = launch(most_participants=1)
    person = participants.consent(study, None, "abc")
    assert (
        participants.by_token(home(), study.token, "abc")[1].id
        == participants.consent(study, None, "abc").id
        == person.id
    )
    assert (
        participants.by_token(home(), study.token, "xyz")[1]
        is participants.by_token(home(), "0" * 64)
        is None
    )
    with pytest.raises(BeholderError, match="full"):
        participants.consent(study, None, "xyz")
    lifecycle.set_open(study, False)
    with pytest.raises(BeholderError, match="not open"):
        participants.invite(study, 1)


def test_only_its_own_participant_marks_an_item_and_only_until_the_screen_is_done():
    study = launch()
    person, other = (participants.consent(study, None) for _ in range(2))
    taking_part.start_session(person)
    screen = taking_part.step(study, person)

    def send(who, judgment):
        events = [
            MarkEvent(id=base.random_id(), profile=who.token, image=i, judgment=judgment)
            for i in screen.items
        ]
        return taking_part.record(home(), events)

    assert len(send(other, "relevant")) == len(screen.items)
    taking_part.finish_screen(home(), screen)
    assert taking_part.step(study, person) == screen
    send(person, "unsure")
    taking_part.finish_screen(home(), screen)
    send(person, "relevant")
    assert set(profiles.require(home(), person.user, GUILTY).marks.values()) == {"unsure"}
    repeated = set(map(behind, taking_part.step(study, person).items)) & set(
        map(behind, screen.items)
    )
    assert len(repeated) == study.design.repeats


def test_the_careless_are_flagged_and_an_exclusion_can_be_undone(tagged):
    study = launch(attention_checks=1)
    complete(study, tagged["glasses"])
    hasty = complete(study, tagged["glasses"], milliseconds=100)
    fickle, seen = participants.consent(study, None), []

    def second_thoughts(file):
        seen.append(file)
        return Judgment.RELEVANT if seen.count(file) == 1 else Judgment.IRRELEVANT

    take_session(study, take_session(study, fickle, second_thoughts), second_thoughts)
    flags = StudyResults(study).progress["flags"].tolist()
    assert flags[:2] == ["", "hasty"] and "inconsistent" in flags[2]
    for excluded, analysed in ((True, 2), (False, 3)):
        participants.set_excluded(hasty, excluded, "Looked again")
        assert StudyResults(study).scores["participant"].nunique() == analysed
    assert len(StudyResults(study).exclusions) == 2


def test_a_withdrawal_erases_a_participant_from_the_files_themselves(tagged, empty_home, beholder):
    study = launch()
    complete(study, tagged["hat"])
    before, rows = StudyResults(study).files(), sum(map(len, every_row().values()))
    person = participants.consent(study, None, "their-prolific-id")
    take_session(study, person, liking(tagged["beard"]))
    assert "for good" in beholder.declined("study", "withdraw", "Small", "P002")
    beholder("study", "withdraw", "Small", "P002", "--yes")
    after = StudyResults(study).files()
    assert before.pop("report.html").replace(b"0 withdrew", b"1 withdrew") == after["report.html"]
    assert b"1 withdrew" in after.pop("report.html")
    assert after == before and sum(map(len, every_row().values())) == rows
    stored = b"".join(file.read_bytes() for file in empty_home.glob("beholder.db*"))
    assert b"their-prolific-id" not in stored and person.token.encode() not in stored


def test_a_study_with_no_one_in_it_still_exports(beholder, tmp_path):
    launch()
    assert beholder.json("study", "status", "Small") == {"participants": []}
    beholder("study", "export", "Small", "--out", tmp_path / "all.zip")
    assert b"0 participants" in zipfile.ZipFile(tmp_path / "all.zip").read("report.html")

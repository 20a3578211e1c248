import csv
from datetime import date, timedelta

import ir_measures
import pytest
from ir_measures import P, nDCG

from beholder.core.judgment import Judgment
from beholder.core.learning.mode import Mode
from beholder.core.learning.stage import Stage
from beholder.core.workflows.collections import pictures
from beholder.core.workflows.profiles import marking, profiles
from beholder.core.workflows.search import new_rounds
from beholder.core.workflows.search.context import Context, Search
from beholder.core.workflows.search.suggestions import Suggested
from beholder.core.workflows.sessions import metrics, rounds, sessions
from beholder.core.workflows.sessions.sessions import Filter
from beholder.db import base
from beholder.pages.searching.wording import verdict
from beholder.pages.server.served import home
from tests.conftest import GUILTY, face

pytestmark = pytest.mark.usefixtures("faces")


def context(query=GUILTY, point=None):
    return Context(home(), Search("faces", query, "ann"), point=point)


def judge(shown, meant, images=None):
    files = pictures.file_names(home(), images or shown.pool)
    marks = {i: Judgment.RELEVANT if f in meant else Judgment.IRRELEVANT for i, f in files.items()}
    marking.put(home(), "ann", shown.concept, marks, "table")
    return rounds.find(home(), shown.id)


def comparison(query=GUILTY):
    return new_rounds.compare(
        context(query), new_rounds.start_comparison(context(query)), Suggested(), True
    )


@pytest.fixture
def played(beholder, mark):
    """One round: three hits, a miss and an unsure, and five unmarked in the top ten."""
    files = beholder.files("faces", GUILTY, "--user", "ann", "--stage", 2)
    mark(dict(zip(files, ["yes", "no", "yes", "unsure", "yes"], strict=False)))
    return files


def linear(beholder):
    return beholder.json("sessions")["sessions"][-1]["metrics"]["2 Linear"]


def test_a_ranking_is_scored_as_it_was_shown(played, beholder):
    mean = linear(beholder)
    assert [mean[key] for key in ("p_at_5", "p_at_10", "p_at_10_high", "judged")] == [
        0.6,
        0.3,
        0.9,
        0.4,
    ]


def test_a_closed_session_keeps_its_score_until_it_is_resumed(played, beholder, mark):
    first = sessions.current(home(), "ann")
    sessions.save(home(), first.id, "Monday", "Went well")
    mark({played[0]: "no"})
    assert linear(beholder)["p_at_10"] == 0.3
    sessions.resume(home(), first.id)
    assert linear(beholder)["p_at_10"] == 0.2
    assert [(s.name, s.is_open) for s in sessions.matching(home(), Filter())] == [
        ("", False),
        ("Monday", True),
    ]


def test_another_day_is_another_session(played, beholder, mark, monkeypatch):
    tomorrow = base.now() + timedelta(days=1)
    monkeypatch.setattr(base, "now", lambda: tomorrow)
    mark({played[0]: "no"})
    assert len(sessions.matching(home(), Filter())) == 2 and linear(beholder)["p_at_10"] == 0.3


def test_sessions_are_filtered_by_user_concept_and_date(played, mark):
    mark({face(1): "yes"}, "bo", "hats")
    today, day = date.today(), timedelta(1)

    def users(**filters):
        return [session.user for session in sessions.matching(home(), Filter(**filters))]

    assert (users(user="BO"), users(concept=GUILTY), users(concept="Hats")) == (
        ["bo"],
        ["ann"],
        ["bo"],
    )
    assert users(first_day=today - day, last_day=today) == ["bo", "ann"]
    assert users(first_day=today + day) == users(last_day=today - 2 * day) == []


@pytest.mark.parametrize(("with_marks", "left"), [(False, 5), (True, 0)])
def test_deleting_a_session_erases_its_marks_only_if_asked(played, with_marks, left):
    sessions.delete(home(), sessions.current(home(), "ann").id, with_marks)
    assert (
        not sessions.matching(home(), Filter())
        and len(profiles.require(home(), "ann", GUILTY).marks) == left
    )


def test_the_next_batch_is_new_even_if_little_was_marked(tagged):
    first = new_rounds.batch(context(), Suggested())
    first = judge(first, tagged["guilty"], first.pool[:3])
    second = new_rounds.batch(context(), Suggested(), after=first)
    third = new_rounds.batch(context(), Suggested(), after=second)
    assert len({*first.pool, *second.pool, *third.pool}) == 72


def test_a_blind_round_pools_unmarked_images_and_tells_nothing_until_it_is_done(played, tagged):
    shown = new_rounds.blind(context(), Suggested())
    baseline, steered = shown.rankings
    assert sorted(shown.pool) == sorted({*baseline.images, *steered.images})
    assert shown.pool[:10] != baseline.images
    assert not set(shown.pool) & set(context().profile.marks)
    assert "P@" not in verdict(judge(shown, tagged["guilty"], shown.pool[1:]))
    hits = [
        len(tagged["guilty"] & set(pictures.file_names(home(), r.images).values()))
        for r in shown.rankings
    ]
    assert verdict(judge(shown, tagged["guilty"])).endswith(f"{(hits[1] - hits[0]) / 10:+.1f}")


def test_marks_made_in_a_comparison_do_not_steer_what_is_added_to_it(tagged):
    shown = judge(comparison(), tagged["hat"])
    shown = new_rounds.compare(
        context(point=shown.log_point), shown, Suggested(), uses_profile=False
    )
    assert [r.images for r in shown.steered(False)] == [r.images for r in shown.steered(True)]


def test_stages_are_paired_with_the_baseline_over_concepts_not_rounds(tagged):
    judged = [judge(comparison(query), tagged[query]) for query in ("hat", "hat", "sad")]
    left = comparison("glasses")
    left = judge(left, tagged["glasses"], left.pool[:3])
    compared = metrics.against_baseline(metrics.scores([*judged, left]), "p_at_10")
    assert [each.test.units for each in compared] == [2] * (len(Stage) - 1)
    hat, again, sad = (each.precision(each.rankings[1]).low for each in judged)
    assert compared[0].test.other == pytest.approx(((hat + again) / 2 + sad) / 2)


def test_exported_trec_files_give_ir_measures_the_exported_metrics(
    played, tagged, beholder, tmp_path
):
    shown = comparison()
    judge(shown, tagged["guilty"], shown.pool[::2])
    new_rounds.batch(context("never judged"), Suggested())
    beholder("export", "--format", "trec", "--out", tmp_path / "out")
    qrels = list(ir_measures.read_trec_qrels(str(tmp_path / "out/qrels.txt")))
    rows = list(csv.DictReader((tmp_path / "out/metrics.csv").open()))
    assert len(rows) == 1 + len(Stage)
    columns = {P @ 5: "p_at_5", P @ 10: "p_at_10", nDCG @ 10: "ndcg_at_10"}
    for row in rows:
        (run,) = (tmp_path / "out").glob(f"stage{row['stage']}-*.run")
        found = ir_measures.iter_calc(list(columns), qrels, ir_measures.read_trec_run(str(run)))
        theirs = {columns[m.measure]: m.value for m in found if m.query_id == row["round"]}
        assert theirs == pytest.approx({name: float(row[name]) for name in columns.values()})
        own = ir_measures.read_trec_qrels(str(run.with_suffix(".qrels")))
        mean = ir_measures.calc_aggregate([P @ 5], own, ir_measures.read_trec_run(str(run)))
        alike = [float(each["p_at_5"]) for each in rows if each["stage"] == row["stage"]]
        assert mean[P @ 5] == pytest.approx(sum(alike) / len(alike))


def test_exported_csv_has_every_mark_and_no_formula(played, beholder, mark, tmp_path):
    mark({face(1): "yes"}, "@bo", "=1+1")
    mark({face(1): "no"}, "@bo", "=1+1")
    beholder("export", "--format", "csv", "--out", tmp_path / "out")
    marks = list(csv.DictReader((tmp_path / "out/marks.csv").open()))
    assert [(m["user"], m["concept"], m["file"], m["mark"], m["stands"]) for m in marks[5:]] == [
        ("'@bo", "'=1+1", face(1), "relevant", "False"),
        ("'@bo", "'=1+1", face(1), "irrelevant", "True"),
    ]
    assert [row["file"] for row in csv.DictReader((tmp_path / "out/rankings.csv").open())] == played


def test_a_ranking_can_be_made_again_after_its_profile_has_moved_on(tagged, mark):
    mark({face(n): face(n) in tagged["hat"] for n in range(1, 30)}, "bo")
    profiles.choose_group(home(), "ann", GUILTY, True)
    first = new_rounds.batch(context(), Suggested())
    first = judge(first, tagged["sad"], first.pool[:12])
    teaching = Context(home(), Search("faces", GUILTY, "ann", mode=Mode.TEACH))
    shown = [first, new_rounds.batch(teaching, Suggested(), after=first), comparison()]
    judge(shown[-1], tagged["beard"])
    profiles.choose_group(home(), "ann", GUILTY, False)
    for each in shown:
        assert tuple(rounds.reproduce(each, ranking).scores for ranking in each.rankings) == tuple(
            r.scores for r in each.rankings
        )

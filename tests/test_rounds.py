"""A round's numbers describe what was on screen."""

from datetime import timedelta

import pytest

from beholder.core.learning.stage import Stage
from beholder.core.workflows.profiles import marking, profiles
from beholder.core.workflows.profiles.marking import MarkEvent
from beholder.core.workflows.search import new_rounds
from beholder.core.workflows.search.context import Context, Search
from beholder.core.workflows.search.suggestions import Suggested
from beholder.core.workflows.sessions import metrics, rounds, sessions
from beholder.db import base, models
from beholder.pages.server.served import home
from tests.conftest import GUILTY, every_row

pytestmark = pytest.mark.usefixtures("faces")


def context(query=GUILTY, stage=Stage.PERSONAL):
    return Context(home(), Search("faces", query, "ann", stage=stage))


def batch(query=GUILTY):
    return new_rounds.batch(context(query), Suggested())


def click(shown, image, judgment):
    about = {"profile": shown.profile_uid, "round": shown.id, "image": image}
    marking.record(home(), [MarkEvent(id=base.random_id(), judgment=judgment, **about)])
    return rounds.find(home(), shown.id)


def test_a_round_has_no_score_until_one_of_its_top_ten_is_judged():
    shown = batch()
    assert not metrics.scores([click(shown, shown.pool[15], "relevant")])
    assert not metrics.scores([click(shown, shown.pool[1], "unsure")])
    assert [s.p_at_10 for s in metrics.scores([click(shown, shown.pool[0], "relevant")])] == [0.1]


def test_a_return_to_a_concept_records_no_round_twice():
    first, compared = batch(), new_rounds.start_comparison(context())
    other = batch("a hat")
    assert (batch().id, new_rounds.start_comparison(context()).id) == (first.id, compared.id)
    click(first, first.pool[0], "relevant")
    assert batch().id > other.id and len(every_row()["rounds"]) == 4


def test_a_sessions_count_leaves_out_marks_that_were_taken_back():
    shown = batch()
    for place, judgment in ((0, "relevant"), (1, "relevant"), (1, "irrelevant"), (0, None)):
        click(shown, shown.pool[place], judgment)
    session = sessions.current(home(), "ann")
    assert sessions.marks_made(home(), [session]) == {session.id: {GUILTY: 1}}


def test_marks_score_the_round_on_screen_also_after_a_long_pause():
    shown = batch()
    with home().writing() as db:
        db.get(models.Session, shown.session_id).active_at -= sessions.IDLE + timedelta(minutes=1)
    assert click(shown, shown.pool[0], "relevant").precision(shown.rankings[0]).low == 0.1
    assert sessions.current(home(), "ann").id != shown.session_id
    marking.put(home(), "ann", GUILTY, {shown.pool[1]: "relevant"}, "table")
    assert (
        len(rounds.find(home(), shown.id).marks)
        == 1
        < len(profiles.require(home(), "ann", GUILTY).marks)
    )


@pytest.mark.parametrize(("query", "is_told"), [("собака", True), ("狗", True), ("un café", False)])
def test_a_query_in_another_script_gets_a_notice(beholder, query, is_told):
    assert ("English" in beholder.run("search", "faces", query)[2]) == is_told

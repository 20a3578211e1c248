"""Designs, balance and statistics, without a database."""

import itertools
from collections import Counter

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from beholder.core.errors import BeholderError
from beholder.core.metrics.paired import paired
from beholder.core.studies import balance, design, outcomes

TEMPLATE = design.template("faces")


def test_a_design_survives_toml():
    odd = TEMPLATE.model_copy(update={"consent": 'Say "yes"\n\\ é """'})
    assert design.from_toml(odd.toml()) == odd


@pytest.mark.parametrize(
    ("old", "new", "says"),
    [
        ("k = 10", "k = 0", "k Input should be greater"),
        ("k = 10", "kk = 10", "kk Extra inputs"),
        ("k = 10", "k = ", "line"),
        ("stage = 2", "stage = 9", "conditions 2 stage"),
        ("looking sad", "looking  GUILTY", "two concepts"),
    ],
)
def test_a_bad_design_is_refused_with_its_cause(old, new, says):
    with pytest.raises(BeholderError, match=says):
        design.from_toml(TEMPLATE.toml().replace(old, new))


@pytest.mark.parametrize("size", range(2, 9))
def test_each_item_takes_each_place_and_follows_each_other_equally_often(size):
    orders = balance.williams(size)
    places = Counter(each for order in orders for each in enumerate(order))
    pairs = Counter(each for order in orders for each in itertools.pairwise(order))
    assert (len(places), len(pairs)) == (size * size, size * (size - 1))
    assert len(set(places.values())) == len(set(pairs.values())) == 1


def test_every_factor_stays_balanced_as_people_join():
    separate, taken = TEMPLATE.model_copy(update={"presentation": design.Presentation.SEPARATE}), []
    for _ in range(30):
        taken.append(balance.next_orders(separate, taken))
        for name, orders in balance.factors(separate).items():
            counts = [[each[name] for each in taken].count(order) for order in orders]
            assert max(counts) - min(counts) <= 1


@given(st.lists(st.integers(-3, 3), min_size=3, max_size=7).filter(np.count_nonzero))
def test_a_small_wilcoxon_test_with_ties_agrees_with_scipy(gains):
    test = paired([0] * len(gains), np.array(gains) / 10)
    assert test.p == pytest.approx(stats.wilcoxon(gains).pvalue)
    assert paired([0] * 3, [0.1, -0.2, 0.3]).effect == pytest.approx((1 - 2 + 3) / 6)


def scores(precision):
    rows = itertools.product(range(20), (1, 2), "AB")
    return pd.DataFrame(
        [(*row, precision(*row), 1) for row in rows],
        columns=["participant", "session", "condition", "precision", "judged"],
    )


def test_identical_conditions_show_no_difference_and_no_nan():
    table = outcomes.tests(scores(lambda person, *_: person / 20), "precision", "AB", 2)
    assert not table.isna().any().any()
    assert (
        table[["difference", "effect", "holm", "verdict"]].values.tolist()
        == [[0, 0, 1, "no difference shown"]] * 2
    )


def test_a_gain_that_grows_answers_both_questions_and_a_steady_one_only_the_first():
    def verdicts(gain):
        table = scores(lambda person, session, name: person / 40 + (name == "B") * gain(session))
        return outcomes.tests(table, "precision", "AB", 2)["verdict"].tolist()

    assert verdicts(lambda session: session / 10) == ["higher", "higher"]
    assert verdicts(lambda session: -0.1) == ["lower", "no difference shown"]

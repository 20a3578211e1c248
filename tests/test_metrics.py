import ir_measures
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from ir_measures import P, nDCG
from scipy import stats
from sklearn.metrics import average_precision_score

from beholder.core.metrics import measures
from beholder.core.metrics.paired import holm, paired

IMAGES = st.sampled_from("abcdefghijklmnop")


@given(
    st.lists(IMAGES, min_size=1, unique=True), st.dictionaries(IMAGES, st.booleans(), min_size=1)
)
def test_precision_and_ndcg_agree_with_ir_measures(ranked, qrels):
    expected = ir_measures.calc_aggregate(
        [P @ 5, P @ 10, nDCG @ 10],
        {"1": {image: int(relevant) for image, relevant in qrels.items()}},
        {"1": {image: -float(rank) for rank, image in enumerate(ranked)}},
    )
    assert measures.precision(ranked, qrels, 5).low == pytest.approx(expected[P @ 5])
    assert measures.precision(ranked, qrels, 10).low == pytest.approx(expected[P @ 10])
    assert measures.ndcg(ranked, qrels, 10) == pytest.approx(expected[nDCG @ 10])


def test_an_unjudged_image_is_neither_hit_nor_miss():
    at_five = measures.precision("abcdef", {"a": True, "b": False, "c": True, "f": True}, 5)
    assert (at_five.span, at_five.share_judged) == ("0.4–0.8", 0.6)


@given(st.lists(st.tuples(st.integers(0, 5), st.booleans())))
def test_average_precision_agrees_with_scikit_learn_even_on_ties(pairs):
    scores, relevant = map(np.array, zip((3, True), *pairs, strict=True))
    expected = average_precision_score(relevant, scores)
    assert measures.average_precision(scores, relevant) == pytest.approx(expected)


def test_a_paired_comparison_agrees_with_scipy():
    baseline, other = np.random.default_rng(0).random((2, 12))
    test = paired(baseline, other)
    assert test.p == pytest.approx(stats.wilcoxon(other, baseline).pvalue)
    assert test.interval == pytest.approx(
        tuple(stats.ttest_rel(other, baseline).confidence_interval())
    )


def test_identical_stages_show_no_difference():
    test = paired([0.3, 0.5], [0.3, 0.5])
    assert (test.difference, test.interval, test.p) == (0, (0, 0), 1)


def test_holm_by_hand():
    assert holm([0.04, 0.01, 0.03, 0.6]) == pytest.approx([0.09, 0.04, 0.09, 0.6])

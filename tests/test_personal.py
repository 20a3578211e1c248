"""Stage 7's maths."""

from types import SimpleNamespace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import minimize
from scipy.special import expit, log_expit

from beholder.core.index.space import Space
from beholder.core.learning import audit, plateau
from beholder.core.learning.influence import left_out
from beholder.core.learning.mode import Mode
from beholder.core.learning.personal import Examples
from beholder.core.learning.posterior import fit
from beholder.core.learning.simulation import Protocol, play
from beholder.core.metrics.measures import average_precision
from beholder.core.vectors import top
from tests.synthetic import World


@pytest.mark.parametrize("marks", [5, 80])
def test_the_fit_is_scipys_minimum_and_solve_inverts_its_hessian(marks):
    random = np.random.default_rng(0)
    x, offsets = random.normal(0, 3, (marks, 12)), random.normal(-3, 2, marks)
    y = random.random(marks) < 0.4

    def loss(u):
        return u @ u / 2 - log_expit(np.where(y, 1, -1) * (offsets + x @ u)).sum()

    posterior = fit(x, offsets, y.astype(float))
    assert posterior.mode == pytest.approx(minimize(loss, np.zeros(12)).x, abs=1e-4)
    p = expit(offsets + x @ posterior.mode)
    assert posterior.solve(np.eye(12) + x.T * (p * (1 - p)) @ x) == pytest.approx(np.eye(12))


def test_with_a_gaussian_likelihood_the_fit_and_its_influences_are_ridge_regressions():
    gaussian = SimpleNamespace(
        losses=lambda scores, targets: (targets - scores) ** 2 / 2,
        residuals=lambda scores, targets: targets - scores,
        curvatures=lambda scores, targets: np.ones(len(scores)),
    )
    random = np.random.default_rng(0)
    x, y = random.normal(size=(30, 6)), random.normal(size=30)

    def ridge(x, y):
        return np.linalg.solve(x.T @ x + np.eye(6), x.T @ y)

    posterior = fit(x, np.zeros(30), y, likelihood=gaussian)
    assert posterior.mode == pytest.approx(ridge(x, y), abs=1e-4)
    assert left_out(posterior)[0] == pytest.approx(x[0] @ ridge(x[1:], y[1:]), abs=1e-4)


def test_the_one_scan_gives_the_models_log_odds():
    model = World().ranker(range(30)).model
    assert model.log_odds[:30] == pytest.approx(model.posterior.scores, abs=1e-3)


@given(st.integers(1, 12), st.booleans(), st.lists(st.tuples(st.integers(0, 11), st.booleans())))
def test_any_marks_on_any_small_collection_give_probabilities(images, are_alike, marks):
    world = World(images=images)
    if are_alike:
        world.space = Space.of(np.ones((images, 24), np.float32))
    ranker = world.ranker([row % images for row, _ in marks], [mark for _, mark in marks])
    assert ((ranker.scores > 0) & (ranker.scores < 1)).all()
    assert sorted(ranker.choose(Mode.TEACH, 24, np.ones(images, bool))) == list(range(images))


def test_contradictions_cancel():
    assert World().ranker([0] * 200, [True, False] * 100).scores[0] == pytest.approx(0.5, abs=0.03)


def test_ten_thousand_marks_learn_the_concept():
    world = World(images=12_000)
    assert (
        average_precision(world.ranker(range(10_000)).scores[10_000:], world.truth[10_000:]) > 0.98
    )


@pytest.mark.parametrize("kinds", [[True], [False], [True, False]])
@pytest.mark.parametrize("count", [1, 3, 20])
def test_the_first_marks_even_of_one_kind_do_no_harm(kinds, count):
    def gain(world):
        text = world.ranker().scores
        rows = top(text, count, np.isin(world.truth, kinds) & (np.arange(600) < 300))
        before, after = (
            average_precision(s[300:], world.truth[300:]) for s in (text, world.ranker(rows).scores)
        )
        return after - before

    assert np.mean([gain(World(seed)) for seed in range(20)]) > -0.01


def test_teaching_beats_marking_at_random():
    def gain(world):
        test = np.arange(600) >= 300
        (point,) = play(world.ranker(), world.truth, test, Protocol(Mode.TEACH, (40,)), 0)
        return point.ap - average_precision(world.ranker(range(40)).scores[test], world.truth[test])

    assert np.mean([gain(World(seed)) for seed in range(10)]) > 0.05


@pytest.mark.parametrize("mode", Mode)
def test_a_batch_has_one_of_a_burst_of_near_duplicates(mode):
    world = World(images=1200)
    raw = world.space.raw(np.arange(1200))
    raw[:100] = 1 + 6 * world.query + world.random.normal(0, 0.02, (100, 24))
    world.space = Space.of(raw.copy())
    ranker, every = world.ranker(), np.ones(1200, bool)
    assert (ranker.choose(Mode.FIND, 24, every) < 100).sum() > 12
    assert (ranker.choose(mode, 24, every, apart=True) < 100).sum() <= 1


def test_the_group_helps_and_leans_to_those_who_agree():
    world = World()
    other_taste = world.liked(-world.meant)
    rows = np.arange(100, 300)
    agree, differ = (Examples.of([world.marked(rows, t[rows])]) for t in (world.truth, other_taste))

    def ap(own, group):
        return average_precision(
            world.ranker(range(own), group=group).scores[300:], world.truth[300:]
        )

    assert ap(10, [agree] * 4) > ap(10, []) + 0.1
    assert ap(30, [agree, differ] * 2) > ap(30, []) + 0.05


def test_marks_stop_helping_once_the_concept_is_learned():
    world = World(images=2000)
    few, many = (plateau.recent_change(world.ranker(range(count)).model) for count in (40, 1500))
    assert many < plateau.SETTLED < few


def test_an_audits_intervals_hold_the_truth_even_when_the_model_is_miscalibrated():
    random, held, widths = np.random.default_rng(0), [], []
    for _ in range(60):
        log_odds = random.normal(-2, 2, 2000)
        truth = random.random(2000) < expit(random.uniform(0.5, 2) * log_odds + random.normal())
        rest = np.ones(2000, bool)
        rest[rows := audit.draw(log_odds, rest, random)] = False
        said = audit.quality(log_odds[rows], truth[rows], log_odds[rest], 0.5)
        hits, predicted = (truth & rest & (log_odds >= 0)).sum(), (rest & (log_odds >= 0)).sum()
        real = (hits / predicted, hits / truth[rest].sum(), truth[rest].sum())
        held.append([e.low <= x <= e.high for e, x in zip(vars(said).values(), real, strict=True)])
        widths.append(said.precision.high - said.precision.low)
    assert np.mean(held, axis=0).min() >= 0.85 and np.mean(widths) < 0.35

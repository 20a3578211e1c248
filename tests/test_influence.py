"""Influence and doubts against real refits."""

from dataclasses import replace

import numpy as np
import pytest
from scipy.optimize import minimize
from scipy.special import log_expit

from beholder.core.learning import influence
from beholder.core.learning.doubts import slip_chances
from beholder.core.vectors import top
from tests.synthetic import World


def test_upweighting_is_the_derivative_of_the_log_odds_in_a_marks_weight():
    model = World().ranker(range(20)).model
    post, (x,) = model.posterior, model.prior.features(model.vectors([500]))

    def log_odds(mark, extra):
        weights, signs = 1 + extra * (np.arange(20) == mark), 2 * post.targets - 1

        def loss(u):
            return u @ u / 2 - weights @ log_expit(signs * (post.offsets + post.features @ u))

        return x @ minimize(loss, post.mode, jac="3-point", tol=1e-9).x

    slopes = [(log_odds(mark, 0.02) - log_odds(mark, -0.02)) / 0.04 for mark in range(5)]
    assert influence.upweighting(post, post.solve(x))[:5] == pytest.approx(slopes, abs=1e-3)


@pytest.mark.parametrize("marks", [30, 150])
def test_influence_and_self_influence_match_leaving_each_mark_out(marks):
    model = World().ranker(range(marks)).model
    refits = [replace(model.without([mark]), guess=None) for mark in range(marks)]
    real = [model.log_odds[500] - refit.log_odds[500] for refit in refits]
    estimated = influence.influences(model, model.vectors([500])[0])
    assert np.corrcoef(real, estimated)[0, 1] > 0.98
    assert np.polyfit(real, estimated, 1)[0] == pytest.approx(1, abs=0.15)
    own = [refit.log_odds[mark] for mark, refit in enumerate(refits)]
    assert influence.left_out(model.posterior) == pytest.approx(own, abs=0.3)


def test_a_result_is_called_fragile_only_if_a_refit_flips_it_and_no_single_mark_is_missed():
    world = World()
    model = world.ranker(range(30)).model
    alone = np.array([model.without([mark]).log_odds for mark in range(30)])
    sizes = []
    for row in range(100, 250):
        flip = influence.flipping_marks(model, model.vectors([row])[0])
        sizes.append(len(flip[0]) if flip else 0)
        if flip:
            refit = world.ranker(np.delete(np.arange(30), flip[0])).model
            assert refit.log_odds[row] * model.log_odds[row] < 0
        else:
            assert (alone[:, row] * model.log_odds[row] > 0).all()
    assert set(sizes) == {0, 1, 2}


def test_slips_come_first_unless_confirmed():
    world, flipped = World(), np.arange(200) % 10 == 0
    model = world.ranker(range(200), world.truth[:200] ^ flipped).model
    chances = slip_chances(model, np.zeros(200, bool))
    assert flipped[top(chances, 40)].sum() >= 16
    assert not slip_chances(model, flipped)[flipped].any()

"""Influence against real leave-one-out refits, and the exact solver against approximate ones.

python -m benchmarks.influence DATA [PLOT.png]
"""

import sys
import time
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import TypeVar

import numpy as np
from matplotlib.figure import Figure

from beholder.core.learning import influence
from beholder.core.learning.personal import Personal
from beholder.core.learning.posterior import Posterior, fit
from beholder.core.learning.stage import Stage
from beholder.core.vectors import Floats, top
from benchmarks import solvers
from benchmarks.datasets import SETS, Concept, concepts, show, with_marks

T = TypeVar("T")
IMAGES = 10


def timed(job: Callable[[], T]) -> tuple[T, float]:
    started = time.perf_counter()
    return job(), time.perf_counter() - started


def taught(concept: Concept, marks: int) -> tuple[Personal, Floats]:
    """A model of the top images by text, and its best unmarked results."""
    rows = top(concept.ranker(Stage.BASELINE).scores, marks)
    model = with_marks(concept.ranker(), rows, concept.truth[rows]).model
    unmarked = ~np.isin(np.arange(len(concept.truth)), rows)
    return model, model.vectors(top(model.log_odds, IMAGES, unmarked))


def refitted(model: Personal, images: Floats) -> Floats:
    """Each mark's real effect on each image. Every refit starts from the full fit's mode."""
    full, features = model.posterior, model.prior.features(images)
    kept = ~np.eye(len(full.targets), dtype=bool)
    modes = [fit(full.features[k], full.offsets[k], full.targets[k], full.mode).mode for k in kept]
    return features @ (full.mode - np.array(modes)).T


def against_refits(concept: Concept, marks: int) -> tuple[Floats, Floats, list[float]]:
    """Real, estimated and first-order effects, the last two's r, and the speed-ups.

    The first explanation after a fit inverts H, and later ones reuse that.
    """
    model, images = taught(concept, marks)
    estimated, quick = timed(lambda: np.array([influence.influences(model, x) for x in images]))
    _, again = timed(lambda: [influence.influences(model, x) for x in images])
    real, slow = timed(lambda: refitted(model, images))
    effects = np.array(
        [real, estimated, estimated / influence.removal_factors(model.posterior)]
    ).reshape(3, -1)
    return effects, np.corrcoef(effects)[0, 1:], [slow / quick, slow / again]


def compare_solvers(concept: Concept, marks: int) -> None:
    model, images = taught(concept, marks)
    posterior, gradients = model.posterior, model.prior.features(images)
    exact = [influence.upweighting(posterior, posterior.solve(each)) for each in gradients]
    ways: dict[str, Callable[[Posterior, Floats], Floats]] = {
        "exact, with the inverse kept": Posterior.solve,
        "exact, forming H anew": lambda fitted, gradient: replace(fitted).solve(gradient),
        "conjugate gradients": solvers.conjugate_gradients,
        "stochastic recursion": solvers.stochastic,
    }
    for name, solve in ways.items():
        solved, seconds = zip(
            *(timed(partial(solve, posterior, each)) for each in gradients), strict=True
        )
        found = np.array([influence.upweighting(posterior, each) for each in solved])
        error = np.linalg.norm(found - exact) / np.linalg.norm(exact)
        show(f"{marks} marks, {name}", [float(error), 1000 * float(np.median(seconds))], ".2g")
    _, seconds_for_all = timed(lambda: replace(posterior).leverages)
    show(f"{marks} marks, exact, every mark's leverage", [0, 1000 * seconds_for_all], ".2g")


def plot(effects: Floats, path: str) -> None:
    figure = Figure(figsize=(8, 4), layout="constrained")
    titles = ("Beholder: with the leverage term", "First order alone")
    for axes, estimated, title in zip(
        figure.subplots(1, 2, sharey=True), effects[1:], titles, strict=True
    ):
        axes.axline((0, 0), slope=1, color="#999", linewidth=0.8)
        axes.scatter(effects[0], estimated, s=5, alpha=0.4, color="#5b47d6", linewidths=0)
        axes.set(title=title, xlabel="Change in log-odds by a real refit", ylabel="Estimated")
        axes.label_outer()
    figure.savefig(path, dpi=110)


if __name__ == "__main__":
    print("| marks | mean r | least r | mean r, first order | least speed-up: first, later |")
    points: list[Floats] = []
    for marks, per_set in ((20, 4), (100, 4), (500, 1)):
        runs = [against_refits(c, marks) for name in SETS for c in list(concepts(name))[:per_set]]
        effects, correlations, speedups = zip(*runs, strict=True)
        own, plain = np.array(correlations).T
        show(str(marks), [own.mean(), own.min(), plain.mean(), *np.min(speedups, axis=0)])
        points += effects
    if len(sys.argv) > 2:
        plot(np.hstack(points), sys.argv[2])
    print("| solver | relative error | ms |")
    for marks in (100, 1000):
        compare_solvers(next(concepts("celeba")), marks)

"""Finding 20 flipped marks among a concept's top 200 by text, and the AP that a review wins back.

python -m benchmarks.doubts DATA
"""

from collections import defaultdict
from collections.abc import Iterator

import numpy as np
from cleanlab.rank import get_label_quality_scores
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import KFold, cross_val_predict

from beholder.core.learning.doubts import slip_chances
from beholder.core.learning.personal import Personal
from beholder.core.learning.stage import Stage
from beholder.core.metrics.measures import average_precision
from beholder.core.vectors import Flags, Floats, top
from benchmarks.datasets import SETS, Concept, concepts, show, with_marks

MARKS, FLIPS, REVIEWED, DRAWS = 200, 20, 40, 5


def suspicions(model: Personal, random: np.random.Generator) -> dict[str, Floats]:
    posterior, marks = model.posterior, model.examples.relevant
    residuals = posterior.residuals
    images = model.examples.vectors - model.prior.centre
    learner, folds = LogisticRegression(C=10), KFold(5, shuffle=True, random_state=0)
    crossed = cross_val_predict(learner, images, marks, cv=folds, method="predict_proba")
    return {
        "Beholder": slip_chances(model, np.zeros(MARKS, bool)),
        "self-influence": residuals**2 * posterior.variances,
        "loss": np.abs(residuals),
        "cleanlab": -get_label_quality_scores(marks.astype(int), crossed),
        "random": random.random(MARKS),
    }


def trials(concept: Concept, random: np.random.Generator) -> Iterator[tuple[str, list[float]]]:
    """The share of the flips that each order finds, and the AP once those are put right."""
    ranker, rows = concept.ranker(), top(concept.ranker(Stage.BASELINE).scores, MARKS)
    truth, rest = concept.truth[rows], ~np.isin(np.arange(len(concept.truth)), rows)

    def ap(flipped: Flags) -> float:
        if not concept.truth[rest].any():
            return np.nan
        scores = with_marks(ranker, rows, truth ^ flipped).scores
        return average_precision(scores[rest], concept.truth[rest])

    for _ in range(DRAWS):
        flipped = random.permutation(MARKS) < FLIPS
        yield "no review", [0, ap(flipped)]
        model = with_marks(ranker, rows, truth ^ flipped).model
        for name, suspicion in suspicions(model, random).items():
            left = flipped & ~np.isin(np.arange(MARKS), top(suspicion, REVIEWED))
            yield name, [1 - left.sum() / FLIPS, ap(left)]
    yield "no flips", [1, ap(np.zeros(MARKS, bool))]


if __name__ == "__main__":
    random = np.random.default_rng(0)
    results: dict[str, dict[str, list[list[float]]]] = defaultdict(lambda: defaultdict(list))
    for dataset in SETS:
        for concept in concepts(dataset):
            for name, row in trials(concept, random):
                results[name][dataset].append(row)
    print(f"| order | flips in the top {REVIEWED} | AP on the unmarked images |")
    for name, by_set in results.items():
        show(name, np.mean([np.nanmean(rows, axis=0) for rows in by_set.values()], axis=0))

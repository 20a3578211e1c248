"""Starting from the group, on the OASIS raters' judgments of beauty.

python -m benchmarks.group DATA
"""

from dataclasses import replace

import numpy as np
import pandas as pd

from beholder.core.learning.mode import Mode
from beholder.core.learning.ranker import Ranker
from beholder.core.learning.simulation import Protocol, taught
from beholder.core.metrics.measures import average_precision
from beholder.core.vectors import Flags
from benchmarks.datasets import concepts, folder, show, with_marks

MARKS = (0, 10, 20, 50)
GROUP = 20


def learn(ranker: Ranker, likes: Flags, half: Flags, is_random: bool, seed: int) -> list[Ranker]:
    if is_random:
        rows = np.random.default_rng(seed).permutation(np.flatnonzero(half))
        return [with_marks(ranker, rows[:count], likes[rows[:count]]) for count in MARKS]
    return [each for each, _ in taught(ranker, likes, half, Protocol(Mode.TEACH, MARKS))]


if __name__ == "__main__":
    beauty = next(each for each in concepts("oasis") if each.name == "a beautiful image")
    table = pd.read_csv(folder("oasis") / "beauty_per_rater.csv")
    ratings = table.pivot_table("beauty", "rater", "file").reindex(columns=beauty.files).to_numpy()
    random, raters = np.random.default_rng(0), []
    for row in ratings:
        rated, likes = np.isfinite(row), row >= 6
        half = np.isin(np.arange(len(row)), random.permutation(np.flatnonzero(rated))[::2])
        if 0.1 <= likes[rated].mean() <= 0.6 and likes[~half].any():
            raters.append((likes, half, rated & ~half))
    print(f"{len(raters)} raters. AP after {MARKS} own marks:")
    text = beauty.ranker()
    for how, is_random in (("Teach", False), ("random", True)):
        alone = [
            learn(text, likes, half, is_random, n) for n, (likes, half, _) in enumerate(raters)
        ]
        scores = []
        for n, (likes, half, test) in enumerate(raters):
            others = random.choice(np.delete(np.arange(len(raters)), n), GROUP, replace=False)
            start = replace(text, group=[alone[other][-1].model.examples for other in others])
            both = (alone[n], learn(start, likes, half, is_random, n))
            scores.append(
                [[average_precision(r.scores[test], likes[test]) for r in each] for each in both]
            )
        for title, row in zip(("alone", "with the group"), np.mean(scores, axis=0), strict=True):
            show(f"{how} marks, {title}", row)

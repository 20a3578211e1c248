"""How often an audit's 90% intervals hold the truth, and what is left when marks stop helping.

python -m benchmarks.labelling DATA
"""

from collections.abc import Iterator

import numpy as np

from beholder.core.learning import audit, plateau
from beholder.core.learning.mode import Mode
from beholder.core.learning.simulation import ROUND, Protocol, held_out, taught
from beholder.core.metrics.measures import average_precision
from beholder.core.vectors import Flags, Floats, Rows
from benchmarks.datasets import SETS, Concept, concepts, show, with_marks

AUDITS = 2


def audits(
    concept: Concept, random: np.random.Generator, after: tuple[int, ...], more: int
) -> Iterator[list[float]]:
    """Audits drawn `after` so many marks and read `more` marks later. Beholder allows none more."""
    truth, everything = concept.truth, np.ones_like(concept.truth)
    for mode in Mode:
        protocol = Protocol(mode, after)
        for ranker, is_marked in taught(concept.ranker(), truth, everything, protocol):
            for _ in range(AUDITS):
                rows = audit.draw(ranker.model.log_odds, rest := ~is_marked, random)
                rest[rows] = False
                later, marked = ranker, np.flatnonzero(is_marked)
                for _ in range(more // ROUND):
                    marked = np.r_[marked, later.choose(mode, ROUND, rest)]
                    rest[marked] = False
                    later = with_marks(later, marked, truth[marked])
                yield scored(later.model.log_odds, truth, rows, rest)


def scored(log_odds: Floats, truth: Flags, audited: Rows, rest: Flags) -> list[float]:
    """Whether each interval holds the truth, then the first two's widths. NaN where undefined."""
    said = audit.quality(log_odds[audited], truth[audited], log_odds[rest], 0.5)
    predicted, relevant = rest & (log_odds >= 0), (rest & truth).sum()
    hits = (predicted & truth).sum()
    pairs = [
        (said.precision, hits / max(predicted.sum(), 1)),
        (said.recall if relevant else None, hits / max(relevant, 1)),
        (said.relevant, relevant),
    ]
    held = [e.low <= value <= e.high if e else np.nan for e, value in pairs]
    return held + [e.high - e.low if e else np.nan for e, _ in pairs[:2]]


def stopping(concept: Concept) -> tuple[int, float]:
    """The marks at the first notice, and the AP that going on to 250 would have added."""
    test, protocol = held_out(concept.files, 0), Protocol(Mode.TEACH, tuple(range(40, 251, 10)))
    rankers = [ranker for ranker, _ in taught(concept.ranker(), concept.truth, ~test, protocol)]
    settled = (r for r in rankers if (plateau.recent_change(r.model) or 1) < plateau.SETTLED)
    stop = next(settled, rankers[-1])
    then, last = (
        average_precision(r.scores[test], concept.truth[test]) for r in (stop, rankers[-1])
    )
    return len(stop.model.examples.relevant), last - then


if __name__ == "__main__":
    print("| set | covered: precision | recall | count | width: precision | recall |")
    for when in (((30, 100), 0), ((30, 100), 30), ((10, 30), 0), ((10, 30), 10)):
        print("Drawn after {} marks, and read {} marks later".format(*when))
        random = np.random.default_rng(1)
        by_set = {n: [row for c in concepts(n) for row in audits(c, random, *when)] for n in SETS}
        by_set["all"] = [row for rows in by_set.values() for row in rows]
        for name, rows in by_set.items():
            show(f"{name}, {len(rows)} audits", np.nanmean(rows, axis=0), ".2f")
    stops = [np.mean([stopping(concept) for concept in concepts(name)], axis=0) for name in SETS]
    show("marks at the notice, AP left", np.mean(stops, axis=0))

"""What stages 2-7 gain over stage 1: with an empty profile, and with 50 marks.

python -m benchmarks.stages DATA [alpha=0.3 ...]
"""

import sys
from pathlib import Path

import numpy as np

from beholder.core.attributes.attribute import Attribute
from beholder.core.learning.evidence import Strengths
from beholder.core.learning.mode import Mode
from beholder.core.learning.simulation import Protocol
from beholder.core.learning.stage import Stage
from beholder.core.vectors import Floats, top
from benchmarks.datasets import SETS, Concept, concepts, show

SUBJECTIVE = SETS[:4]


def fixed_attributes() -> dict[str, tuple[Attribute, ...]]:
    lines = Path(__file__).with_name("attributes.txt").read_text(encoding="utf-8").splitlines()
    return {
        concept: tuple(
            Attribute(text, positive, weight)
            for positive, side in zip((True, False), sides, strict=True)
            for text, weight in zip(side.split("; "), (1, 0.8, 0.6), strict=False)
        )
        for concept, *sides in (line.split(" | ") for line in lines if not line.startswith("#"))
    }


def gains(
    concept: Concept, stage: Stage, attributes: tuple[Attribute, ...], strengths: Strengths
) -> Floats:
    """AP over stage 1 with no marks and with 50, and how many of the first top ten are new."""
    protocol = Protocol(Mode.FIND, (0, 50))
    baseline = concept.ranker(Stage.BASELINE)
    ranker = concept.ranker(stage, attributes=attributes).tuned(strengths)
    new = np.setdiff1d(top(ranker.scores, 10), top(baseline.scores, 10)).size
    return np.r_[concept.curve(ranker, protocol) - concept.curve(baseline, protocol), new]


if __name__ == "__main__":
    changes = dict(argument.split("=") for argument in sys.argv[2:])
    strengths = Strengths(
        **{name: type(getattr(Strengths, name))(x) for name, x in changes.items()}
    )
    print(
        "| stage, attributes | empty | its worst set | new in top 10 | 50 marks | its worst set |"
    )
    for source, lists in (("fixed", fixed_attributes()), ("offline", {})):
        for stage in list(Stage)[1:]:
            by_set = [
                [gains(c, stage, lists.get(c.name, ()), strengths) for c in concepts(s)]
                for s in SETS
            ]
            empty, marked, new = np.array([np.mean(each, axis=0) for each in by_set]).T
            marked = marked[: len(SUBJECTIVE)]
            show(
                f"{stage.title}, {source}",
                [empty.mean(), empty.min(), new.mean(), marked.mean(), marked.min()],
                "+.3f",
            )

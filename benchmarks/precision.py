"""What the default image encoder loses: the six sets embedded by it, against their ready vectors.

python -m benchmarks.precision DATA
"""

import os

import numpy as np

from beholder.core.learning.simulation import CHECKPOINTS, Protocol
from beholder.core.vectors import Floats
from beholder.core.workflows.collections import indexing
from beholder.pages.server.served import home
from benchmarks.datasets import SETS, concepts, folder, show


def measured(dataset: str) -> tuple[Floats, Floats]:
    """The set's unit vectors, and stage 7's AP after 0 to 100 marks."""
    rankers = [(concept, concept.ranker()) for concept in concepts(dataset)]
    curves = [c.curve(r, Protocol(checkpoints=(0, *CHECKPOINTS)), range(10)) for c, r in rankers]
    return rankers[0][1].evidence[0].space.vectors, np.mean(curves, axis=0)


if __name__ == "__main__":
    ready = [measured(name) for name in SETS]
    os.environ["BEHOLDER_HOME"] += "-embedded"
    home.cache_clear()
    for name in SETS:
        indexing.add(home(), name, folder(name) / "images")
    own = [measured(name) for name in SETS]
    cosines = [(a * b).sum(axis=1).mean() for (a, _), (b, _) in zip(ready, own, strict=True)]
    show("mean cosine, by set and in all", [*cosines, np.mean(cosines)], ".4f")
    for title, results in (("ready vectors", ready), ("embedded here", own)):
        show(f"AP, {title}", np.mean([curve for _, curve in results], axis=0), ".4f")

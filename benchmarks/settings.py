"""Stage 7's settings, chosen on five sets and scored on the sixth, for each set in turn.

python -m benchmarks.settings DATA
"""

import itertools
from typing import Any

import numpy as np

from beholder.core.learning.prior import Scales
from beholder.core.learning.simulation import Protocol
from benchmarks.datasets import SETS, concepts, show

GRID: dict[str, tuple[Any, Any]] = {
    "attributes": (0.25, 0),
    "words_deviation": (1.5, 0),
    "image_deviation": (2.2, 3.5),
    "intercept": (-3.5, -2),
}
SEED = 3
"""Not one of the splits that the reported figures use."""

if __name__ == "__main__":
    settings = [
        dict(zip(GRID, values, strict=True)) for values in itertools.product(*GRID.values())
    ]
    rankers = [[(concept, concept.ranker()) for concept in concepts(name)] for name in SETS]
    curves = np.zeros((len(settings), len(SETS), 4))
    for (i, setting), (j, own) in itertools.product(enumerate(settings), enumerate(rankers)):
        tried = [c.curve(r.tuned(scales=Scales(**setting)), Protocol(), [SEED]) for c, r in own]
        curves[i, j] = np.mean(tried, axis=0)
    chosen = [np.delete(curves, j, axis=1).mean(axis=(1, 2)).argmax() for j in range(len(SETS))]
    for name, best in zip(SETS, chosen, strict=True):
        print(f"Without {name}: {settings[best]}")
    show("each set under the others' choice", curves[chosen, range(len(SETS))].mean(axis=0))
    show("the defaults", curves[0].mean(axis=0))
    for name, (default, other) in GRID.items():
        is_default = np.array([setting[name] == default for setting in settings])
        gain = curves[is_default].mean(axis=(0, 1)) - curves[~is_default].mean(axis=(0, 1))
        show(f"{name} {default}, not {other}", gain, "+.3f")

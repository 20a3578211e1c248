"""Held-out AP after 0, 10, 20, 50 and 100 marks, by the protocol of `beholder simulate`.

python -m benchmarks.learning DATA
"""

from dataclasses import replace

import numpy as np

from beholder.core.encoders.models import Model
from beholder.core.learning.mode import Mode
from beholder.core.learning.simulation import CHECKPOINTS, Protocol
from beholder.core.learning.stage import Stage
from benchmarks.datasets import SETS, concepts, show

RUNS = {
    **{stage.title: (stage, Model.CLIP, Mode.FIND, 0.0) for stage in Stage},
    "7, Teach": (Stage.PERSONAL, Model.CLIP, Mode.TEACH, 0.0),
    "7, Teach, 10% wrong marks": (Stage.PERSONAL, Model.CLIP, Mode.TEACH, 0.1),
    "7, Teach, SigLIP 2": (Stage.PERSONAL, Model.SIGLIP2, Mode.TEACH, 0.0),
    "7, Find, both models": (Stage.PERSONAL, None, Mode.FIND, 0.0),
    "7, Teach, both models": (Stage.PERSONAL, None, Mode.TEACH, 0.0),
}

if __name__ == "__main__":
    checkpoints = (0, *CHECKPOINTS)
    for title, (stage, model, mode, noise) in RUNS.items():
        protocol = Protocol(mode, checkpoints, noise)
        by_set = [[c.curve(c.ranker(stage, model), protocol) for c in concepts(s)] for s in SETS]
        show(title, np.mean([np.mean(curves, axis=0) for curves in by_set], axis=0))

    random, protocol = np.random.default_rng(0), Protocol(Mode.TEACH, checkpoints)
    shuffled = [[replace(c, truth=random.permutation(c.truth)) for c in concepts(s)] for s in SETS]
    curves = [
        np.mean([c.curve(c.ranker(), protocol, [0]) for c in each], axis=0) for each in shuffled
    ]
    show("7, Teach, shuffled labels", np.mean(curves, axis=0))

"""A made-up collection whose concept is a known direction, for testing the maths."""

import numpy as np

from beholder.core.index.space import Space
from beholder.core.learning.evidence import Evidence, Marked, Side
from beholder.core.learning.ranker import Ranker
from beholder.core.learning.stage import Stage
from beholder.core.vectors import unit


class World:
    def __init__(self, seed=0, images=600, size=24):
        self.random = random = np.random.default_rng(seed)
        self.varying = random.normal(size=(images, size))
        self.space = Space.of((self.varying + 1).astype(np.float32))
        self.meant = unit(random.normal(size=size))
        self.truth = self.liked(self.meant)
        self.words = unit(random.normal(size=(60, size)))
        self.query = unit(self.meant + unit(random.normal(size=size)))

    def liked(self, direction):
        return self.varying @ direction > 1

    def marked(self, rows, marks=None):
        rows = np.asarray(rows, np.intp)
        return Marked(
            self.space.raw(rows), np.asarray(self.truth[rows] if marks is None else marks, bool)
        )

    def ranker(self, rows=(), marks=None, group=()):
        towards, away = (Side(self.words[at : at + 1], np.ones(1)) for at in (0, 1))
        evidence = Evidence(
            self.space, self.query, towards, away, self.marked(rows, marks), None, self.words
        )
        return Ranker(Stage.PERSONAL, [evidence], group)

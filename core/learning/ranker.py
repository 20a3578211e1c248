"""One interface to all seven stages: a learner scores the images, and a chooser picks from them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Protocol

import numpy as np

from beholder.core.learning import teaching
from beholder.core.learning.duplicates import top_apart
from beholder.core.learning.evidence import Evidence, Marked, Strengths
from beholder.core.learning.mode import Mode
from beholder.core.learning.personal import Examples, Personal
from beholder.core.learning.prior import Scales
from beholder.core.learning.stage import Stage
from beholder.core.learning.stages import Steered
from beholder.core.vectors import Flags, Floats, Rows, top


class Learner(Protocol):
    @property
    def scores(self) -> Floats:
        """One for each image of the collection. The higher, the more relevant."""

    def with_marks(self, marked: Sequence[Marked]) -> "Learner":
        """The same learner with other marks, one `Marked` an encoder."""


@dataclass(frozen=True, eq=False)
class Ranker:
    stage: Stage
    evidence: Sequence[Evidence]
    """One an encoder. Stages 1-6 use the first."""
    group: Sequence[Examples] = ()
    strengths: Strengths = field(default_factory=Strengths)
    scales: Scales = field(default_factory=Scales)
    taught: Learner | None = None
    """Its learner, if that was made from an earlier one, whose prior it keeps."""

    @cached_property
    def learner(self) -> Learner:
        if self.taught:
            return self.taught
        if self.stage.is_probabilistic:
            return Personal.of(self.evidence, self.scales, self.group)
        return Steered(self.stage, self.evidence[0], self.strengths)

    @property
    def model(self) -> Personal:
        """The learner, for the jobs that need its posterior."""
        if not isinstance(self.learner, Personal):
            raise TypeError(f"Stage {self.stage.title} has no posterior.")
        return self.learner

    @property
    def scores(self) -> Floats:
        """Cosines in stages 1-6, and probabilities in stage 7."""
        return self.learner.scores

    def given(self, marked: Sequence[Marked]) -> "Ranker":
        """The same ranker with other marks, one `Marked` an encoder."""
        evidence = [replace(e, marked=own) for e, own in zip(self.evidence, marked, strict=True)]
        return replace(self, evidence=evidence, taught=self.learner.with_marks(marked))

    def tuned(self, strengths: Strengths | None = None, scales: Scales | None = None) -> "Ranker":
        """The same ranker with other settings."""
        strengths, scales = strengths or self.strengths, scales or self.scales
        if (strengths, scales) == (self.strengths, self.scales):
            return self
        return replace(self, strengths=strengths, scales=scales, taught=None)

    def choose(self, mode: Mode, k: int, among: Flags, apart: bool = False) -> Rows:
        """The k images to show. With `apart`, near-duplicates are kept out."""
        return CHOOSERS[mode](self, k, among, apart)


def likeliest(ranker: Ranker, k: int, among: Flags, apart: bool) -> Rows:
    """The images with the highest scores."""
    if apart:
        return top_apart(ranker.evidence[0].space, ranker.scores, k, among, k)
    return top(ranker.scores, k, among)


def most_instructive(ranker: Ranker, k: int, among: Flags, apart: bool) -> Rows:
    """The images that the posterior would learn most from. They are always kept apart."""
    space, borderline = ranker.evidence[0].space, -np.abs(ranker.model.log_odds)
    listed = top_apart(space, borderline, max(k, teaching.SHORTLIST), among, k)
    first, rest = np.split(listed, [teaching.SHORTLIST])
    return np.r_[teaching.most_telling(ranker.model, first, k), rest]


CHOOSERS: dict[Mode, Callable[[Ranker, int, Flags, bool], Rows]] = {
    Mode.FIND: likeliest,
    Mode.TEACH: most_instructive,
}

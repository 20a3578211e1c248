"""One interface to all seven stages."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from beholder.core.learning import teaching
from beholder.core.learning.duplicates import top_apart
from beholder.core.learning.evidence import Evidence, Marked, Strengths
from beholder.core.learning.mode import Mode
from beholder.core.learning.personal import Examples, Personal
from beholder.core.learning.posterior import sigmoid
from beholder.core.learning.prior import Scales
from beholder.core.learning.stage import Stage
from beholder.core.learning.stages import cosines
from beholder.core.vectors import Flags, Floats, Rows, top


@dataclass(frozen=True, eq=False)
class Ranker:
    stage: Stage
    evidence: Sequence[Evidence]
    """One a model. Stages 1-6 use the first."""
    group: Sequence[Examples] = ()
    strengths: Strengths = field(default_factory=Strengths)
    scales: Scales = field(default_factory=Scales)

    def given(self, marked: Sequence[Marked]) -> "Ranker":
        """With other marks, one `Marked` a model."""
        pairs = zip(self.evidence, marked, strict=True)
        other = replace(self, evidence=[replace(each, marked=marks) for each, marks in pairs])
        if self.stage is Stage.PERSONAL:  # The prior does not depend on the marks, so is kept.
            vars(other)["model"] = self.model.given(Examples.of(marked))
        return other

    @cached_property
    def model(self) -> Personal:
        return Personal.of(self.evidence, self.scales, self.group)

    @cached_property
    def scores(self) -> Floats:
        """Cosines in stages 1-6, and probabilities in stage 7."""
        if self.stage is Stage.PERSONAL:
            return sigmoid(self.model.log_odds)
        return cosines(self.stage, self.evidence[0], self.strengths)

    def choose(self, mode: Mode, k: int, among: Flags, apart: bool = False) -> Rows:
        """Teach needs stage 7, and always keeps near-duplicates apart."""
        space = self.evidence[0].space
        if mode is Mode.FIND:
            return (
                top_apart(space, self.scores, k, among, k) if apart else top(self.scores, k, among)
            )
        borderline = -np.abs(self.model.log_odds)
        listed = top_apart(space, borderline, max(k, teaching.SHORTLIST), among, k)
        first, rest = np.split(listed, [teaching.SHORTLIST])
        return np.r_[teaching.most_telling(self.model, first, k), rest]

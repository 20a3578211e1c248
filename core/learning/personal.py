"""Stage 7: a probabilistic model of one user's marks, with the steered text as its prior."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from beholder.core.index.space import Space
from beholder.core.learning.evidence import Evidence, Marked
from beholder.core.learning.likelihoods import YES_OR_NO, Likelihood, sigmoid
from beholder.core.learning.posterior import Posterior, fit
from beholder.core.learning.prior import Prior, Scales, group_prior, text_prior
from beholder.core.vectors import Flags, Floats, Rows, unit


@dataclass(frozen=True, eq=False)
class Examples:
    """Marked images, with their unit vectors end to end."""

    vectors: Floats
    relevant: Flags

    @classmethod
    def of(cls, marked: Sequence[Marked]) -> "Examples":
        """From the same images under each model."""
        return cls(np.hstack([unit(each.raw) for each in marked]), marked[0].relevant)

    def only(self, kept: Flags | Rows) -> "Examples":
        return Examples(self.vectors[kept], self.relevant[kept])


@dataclass(frozen=True, eq=False)
class Personal:
    spaces: tuple[Space, ...]
    start: Prior
    examples: Examples
    scales: Scales
    guess: Floats | None = None
    """A nearby mode, which shortens the fit."""
    likelihood: Likelihood = YES_OR_NO

    @classmethod
    def of(
        cls, evidence: Sequence[Evidence], scales: Scales, group: Sequence[Examples] = ()
    ) -> "Personal":
        """`evidence` is one a model. Of `group`, those who found something relevant count."""
        spaces = tuple(each.space for each in evidence)
        own = cls(
            spaces, text_prior(evidence, scales), Examples.of([e.marked for e in evidence]), scales
        )
        if modes := [own.given(other).posterior.mode for other in group if other.relevant.any()]:
            return replace(own, start=group_prior(own.start, np.array(modes), scales))
        return own

    def given(self, examples: Examples) -> "Personal":
        return replace(self, examples=examples, guess=None)

    def with_marks(self, marked: Sequence[Marked]) -> "Personal":
        return self.given(Examples.of(marked))

    def without(self, marks: Sequence[int]) -> "Personal":
        """A real refit."""
        kept = np.delete(np.arange(len(self.examples.relevant)), list(marks))
        return replace(self, examples=self.examples.only(kept), guess=self.posterior.mode)

    @cached_property
    def prior(self) -> Prior:
        # Someone who has only struck out the top results would else turn the text upside down.
        relevant = self.examples.relevant
        return (
            self.start.narrowed(self.scales.caution)
            if len(relevant) and not relevant.any()
            else self.start
        )

    @cached_property
    def posterior(self) -> Posterior:
        images, targets = self.examples.vectors, self.examples.relevant.astype(float)
        features, offsets = self.prior.features(images), self.prior.offsets(images)
        return fit(features, offsets, targets, self.guess, self.likelihood)

    @cached_property
    def line(self) -> tuple[Floats, float]:
        return self.prior.line(self.posterior.mode)

    @property
    def weights(self) -> list[Floats]:
        """The line's weights for each encoder."""
        widths = [space.vectors.shape[1] for space in self.spaces]
        return np.split(self.line[0], np.cumsum(widths)[:-1])

    @cached_property
    def log_odds(self) -> Floats:
        """Of every image in the collection."""
        scans = [space.vectors @ own for space, own in zip(self.spaces, self.weights, strict=True)]
        return np.sum(scans, axis=0, dtype=float) + self.line[1]

    @cached_property
    def scores(self) -> Floats:
        """Every image's probability."""
        return sigmoid(self.log_odds)

    def log_odds_of(self, images: Floats) -> Floats:
        weights, intercept = self.line
        return (images @ weights).astype(float) + intercept

    def vectors(self, rows: Rows) -> Floats:
        return np.hstack([space.vectors[rows] for space in self.spaces])

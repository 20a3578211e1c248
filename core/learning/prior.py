"""What is believed before any mark. An image x is its unit vectors, one a model, end to end."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from beholder.core.index.space import Space
from beholder.core.learning.evidence import Evidence
from beholder.core.learning.metric import metric
from beholder.core.vectors import Floats, top, unit

USUAL_VARIANCE = 0.35
"""Of a collection's unit vectors, over all directions. It stands in where there is one image."""


@dataclass(frozen=True)
class Scales:
    """In log-odds. Chosen with benchmarks/settings.py."""

    intercept: float = -3.5
    intercept_deviation: float = 1.5
    text: float = 0.8
    """For each standard deviation of the steered text's score."""
    text_deviation: float = 0.8
    attributes: float = 0.25
    """Stage 2's α and β."""
    image_deviation: float = 2.2
    words: int = 30
    words_deviation: float = 1.5
    """Along the descriptors that are nearest the query."""
    caution: float = 0.4
    """Scales the deviations while no mark is relevant."""
    group_own: float = 0.6
    group_deviation: float = 0.6


@dataclass(frozen=True, eq=False)
class Prior:
    """log-odds(x) = intercept + (x − centre) · direction + features(x) · u, with u ~ N(0, I)."""

    centre: Floats
    intercept: float
    parts: Floats
    """The direction's terms: the query, the attributes for and against, and any group."""
    basis: Floats
    intercept_deviation: float

    def offsets(self, images: Floats) -> Floats:
        return self.intercept + (images - self.centre) @ self.parts.sum(axis=0).astype(float)

    def features(self, images: Floats) -> Floats:
        constant = np.full(len(images), self.intercept_deviation)
        return np.column_stack([(images - self.centre) @ self.basis, constant])

    def line(self, u: Floats) -> tuple[Floats, float]:
        """(w, b) such that log-odds(x) = x · w + b."""
        weights = self.parts.sum(axis=0) + self.basis @ u[:-1].astype(np.float32)
        return weights, float(
            self.intercept + self.intercept_deviation * u[-1] - self.centre @ weights
        )

    def narrowed(self, by: float) -> "Prior":
        return replace(
            self, basis=self.basis * by, intercept_deviation=self.intercept_deviation * by
        )


def text_prior(evidence: Sequence[Evidence], scales: Scales) -> Prior:
    """With several models, their text scores and their kernels are averaged."""
    parts, blocks = zip(*(_one_model(each, scales) for each in evidence), strict=True)
    text = np.hstack(parts) / len(evidence)
    rows = [
        [
            block if i == j else np.zeros((len(block), other.shape[1]))
            for j, other in enumerate(blocks)
        ]
        for i, block in enumerate(blocks)
    ]
    basis = np.column_stack(
        [np.block(rows) / np.sqrt(len(evidence)), scales.text_deviation * text.sum(axis=0)]
    )
    centre = np.concatenate([(each.reference or each.space).centre for each in evidence])
    return Prior(
        centre,
        scales.intercept,
        scales.text * text,
        basis.astype(np.float32),
        scales.intercept_deviation,
    )


def group_prior(prior: Prior, modes: Floats, scales: Scales) -> Prior:
    """Starts from other users' modes under `prior`, free to lean towards any of them."""
    count, middle = len(modes), modes.mean(axis=0)
    # Every mode is shrunk towards the same prior, and averaging them does not undo that.
    shared = 2 * count / (count + 1) * prior.basis @ middle[:-1]
    leanings = prior.basis @ (modes - middle)[:, :-1].T / np.sqrt(count)
    own = scales.group_own + (1 - scales.group_own) / count
    return replace(
        prior,
        intercept=prior.intercept + prior.intercept_deviation * float(middle[-1]),
        parts=np.vstack([prior.parts, shared], dtype=np.float32),
        basis=np.hstack([own * prior.basis, scales.group_deviation * leanings], dtype=np.float32),
    )


def _one_model(evidence: Evidence, scales: Scales) -> tuple[Floats, Floats]:
    space, towards, away = evidence.reference or evidence.space, evidence.towards, evidence.away
    if evidence.vocabulary is None:
        raise ValueError("Stage 7 needs the vocabulary.")
    common = unit(evidence.vocabulary.mean(axis=0))

    def distinct(texts: Floats) -> Floats:
        """Less what all texts share, which only favours images that suit any caption."""
        return texts - np.outer(texts @ common, common)

    weights = np.r_[1, scales.attributes * towards.weights, -scales.attributes * away.weights]
    parts = distinct(np.vstack([evidence.query, towards.vectors, away.vectors])) * weights[:, None]
    words = unit(distinct(evidence.vocabulary))
    related = words[top(words @ parts[0], scales.words)].T
    bases = ((scales.image_deviation, metric(space)), (scales.words_deviation, related))
    block = np.hstack([deviation * basis / _spread(basis, space) for deviation, basis in bases])
    return (parts / _spread(parts.sum(axis=0), space)).astype(np.float32), block


def _spread(directions: Floats, space: Space) -> float:
    """The root of the images' summed variances along the directions."""
    if len(space.vectors) == 1:
        return (USUAL_VARIANCE * float(np.sum(directions**2)) / len(directions) + 1e-12) ** 0.5
    variance = float(np.sum(directions * (space.covariance @ directions)))
    # The floor keeps a few near-identical images from blowing their differences up.
    return max(variance, 1e-5 * float(np.sum(directions**2)), 1e-12) ** 0.5

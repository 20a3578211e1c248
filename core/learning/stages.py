"""Stages 1-6. Each gives q′, and images are ranked by their cosine with it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from beholder.core.learning.evidence import Evidence, Marked, Side, Strengths, joined, trust
from beholder.core.learning.stage import Stage
from beholder.core.vectors import Floats, mean, top, unit


def baseline(evidence: Evidence, strengths: Strengths) -> Floats:
    """q′ = q"""
    return evidence.query


def linear(evidence: Evidence, strengths: Strengths) -> Floats:
    """q′ = q + α Σ wᵢpᵢ − β Σ wⱼnⱼ"""
    p, n = joined(evidence, strengths, reach=strengths.alpha)
    return evidence.query + strengths.alpha * _weighted(p) - strengths.beta * _weighted(n)


def contrastive(evidence: Evidence, strengths: Strengths) -> Floats:
    """q′ = q + α · unit(mean p − mean n)"""
    p, n = joined(evidence, strengths, reach=strengths.contrast * _share(evidence))
    return evidence.query + strengths.contrast * unit(mean(p.vectors) - mean(n.vectors))


def energy(evidence: Evidence, strengths: Strengths) -> Floats:
    """Descends E = −Σ sim(q′, pᵢ) + Σ sim(q′, nⱼ) + λ‖q′ − q‖²"""
    p, n = joined(evidence, strengths, reach=1 / (2 * strengths.anchor))
    pull = p.vectors.sum(axis=0) - n.vectors.sum(axis=0)
    return _descend(evidence.query, pull, strengths.anchor)


def weighted_energy(evidence: Evidence, strengths: Strengths) -> Floats:
    """Descends E = −Σ wᵢ sim(q′, pᵢ) + Σ wⱼ sim(q′, nⱼ) + λ‖q′ − q‖², each side's w summing to 1"""
    p, n = joined(evidence, strengths, reach=_share(evidence) / (2 * strengths.weighted_anchor))
    pull = _weighted(_normalised(p)) - _weighted(_normalised(n))
    return _descend(evidence.query, pull, strengths.weighted_anchor)


def sae_feedback(evidence: Evidence, strengths: Strengths) -> Floats:
    """q′ = q + scale · Δz · decoder, Δz being the largest entries of mean z(top K) − mean z(all)"""
    sae, space, marked = evidence.sae, evidence.space, evidence.marked
    if sae is None:
        raise ValueError("Stage 6 needs a sparse autoencoder.")
    usual = sae.usual(space)

    def change(raw: Floats) -> Floats:
        return sae.mean_code(raw) - usual if len(raw) else np.zeros_like(usual)

    relevant, irrelevant = marked.raw[marked.relevant], marked.raw[~marked.relevant]
    if len(marked.raw):
        delta = trust(len(relevant), strengths) * change(relevant)
        delta -= trust(len(irrelevant), strengths) * change(irrelevant)
        scale = strengths.marked_scale
    else:
        delta = change(space.raw(top(space.vectors @ evidence.query, strengths.guesses)))
        scale = strengths.scale
    kept = top(np.abs(delta), strengths.latents)
    return evidence.query + scale * sae.decode_change(kept, delta[kept]) / space.norms.mean()


FORMULAS: dict[Stage, Callable[[Evidence, Strengths], Floats]] = {
    Stage.BASELINE: baseline,
    Stage.LINEAR: linear,
    Stage.CONTRASTIVE: contrastive,
    Stage.ENERGY: energy,
    Stage.WEIGHTED_ENERGY: weighted_energy,
    Stage.SAE_FEEDBACK: sae_feedback,
}


@dataclass(frozen=True, eq=False)
class Steered:
    """The learner of stages 1-6."""

    stage: Stage
    evidence: Evidence
    strengths: Strengths

    @cached_property
    def scores(self) -> Floats:
        """Every image's cosine with q′."""
        steered = unit(FORMULAS[self.stage](self.evidence, self.strengths))
        return self.evidence.space.vectors @ steered.astype(np.float32)

    def with_marks(self, marked: Sequence[Marked]) -> "Steered":
        return replace(self, evidence=replace(self.evidence, marked=marked[0]))


def _share(evidence: Evidence) -> float:
    """The part of a side's mean that one more term makes up."""
    return 1 / (1 + (len(evidence.towards.weights) + len(evidence.away.weights)) / 2)


def _weighted(side: Side) -> Floats:
    return side.weights @ side.vectors


def _normalised(side: Side) -> Side:
    return Side(side.vectors, side.weights / (side.weights.sum() or 1))


def _descend(query: Floats, pull: Floats, anchor: float) -> Floats:
    """Gradient descent on the unit sphere for E = −q′·pull + λ‖q′ − q‖²."""
    steered = query
    rate = 1 / (2 * anchor + np.linalg.norm(pull))
    for _ in range(500):
        gradient = -pull + 2 * anchor * (steered - query)
        step = rate * (gradient - (gradient @ steered) * steered)
        steered = unit(steered - step)
        if np.linalg.norm(step) < 1e-7:
            break
    return steered

"""All that a stage may steer by, and how a profile's marks join the attributes."""

from dataclasses import dataclass

import numpy as np

from beholder.core.index.space import Space
from beholder.core.learning.autoencoder.sae import SparseAutoencoder
from beholder.core.vectors import Flags, Floats, mean, unit


@dataclass(frozen=True)
class Strengths:
    """Chosen with benchmarks/stages.py."""

    alpha: float = 0.25
    beta: float = 0.3
    contrast: float = 0.45
    """Stage 3's α."""
    anchor: float = 1.75
    """Stage 4's λ."""
    weighted_anchor: float = 0.55
    """Stage 5's λ."""
    guesses: int = 20
    """Stage 6's K."""
    latents: int = 512
    """How many entries of Δz are kept."""
    scale: float = 0.21
    marked_scale: float = 2.0
    """What `scale` grows to as marks take the place of guesses."""
    pull: float = 1.8
    """The length of the marks' term, in queries, when they are fully trusted."""
    half_trust: float = 10.0
    """The number of marks of a kind that is trusted by half."""


@dataclass(frozen=True, eq=False)
class Side:
    """The terms that pull one way."""

    vectors: Floats
    weights: Floats


@dataclass(frozen=True, eq=False)
class Marked:
    """Raw vectors of the images marked relevant or irrelevant."""

    raw: Floats
    relevant: Flags


@dataclass(frozen=True, eq=False)
class Evidence:
    space: Space
    query: Floats
    towards: Side
    away: Side
    marked: Marked
    sae: SparseAutoencoder | None = None
    """For stage 6."""
    vocabulary: Floats | None = None
    """For stage 7: unit vectors of general descriptors."""
    reference: Space | None = None
    """For stage 7: the images that its prior is scaled by, if not those of `space`."""


def trust(marks: int, strengths: Strengths) -> float:
    return marks / (marks + strengths.half_trust)


def joined(evidence: Evidence, strengths: Strengths, reach: float) -> tuple[Side, Side]:
    """The two sides, with the profile in them. With no marks they are the attributes, unchanged.

    Stages 3 and 4 ignore weights, so the marks act through the terms' lengths. `reach` is how far
    the stage moves q for a term of length 1, which makes the marks count the same in every stage.
    """
    marked = evidence.marked
    if not len(marked.raw):
        return evidence.towards, evidence.away
    images = unit(marked.raw) - evidence.space.centre

    def side(attributes: Side, own: Floats, other: Floats) -> Side:
        scaled = attributes.vectors * _support(attributes.vectors, own, other, strengths)[:, None]
        term = mean(own) * trust(len(own), strengths) * strengths.pull / reach
        return Side(np.vstack([scaled, term]), np.append(attributes.weights, 1.0))

    relevant, irrelevant = images[marked.relevant], images[~marked.relevant]
    return side(evidence.towards, relevant, irrelevant), side(evidence.away, irrelevant, relevant)


def _support(attributes: Floats, own: Floats, other: Floats, strengths: Strengths) -> Floats:
    """For each attribute, 1 + trust · (2 AUC − 1): how well it puts its side's marks first."""
    if not len(own) or not len(other):
        return np.ones(len(attributes))
    scores = np.vstack([own, other]) @ attributes.T
    ranks = scores.argsort(axis=0).argsort(axis=0)
    auc = (ranks[: len(own)].mean(axis=0) - (len(own) - 1) / 2) / len(other)
    return np.asarray(1 + trust(min(len(own), len(other)), strengths) * (2 * auc - 1))

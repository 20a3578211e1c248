"""Why stage 7 scores an image as it does."""

from dataclasses import dataclass

import numpy as np

from beholder.core.errors import BeholderError
from beholder.core.learning import influence
from beholder.core.learning.likelihoods import sigmoid
from beholder.core.vectors import Floats, top, unit
from beholder.core.workflows.collections import collections
from beholder.core.workflows.profiles import personal
from beholder.core.workflows.search.context import Context


@dataclass(frozen=True)
class Part:
    kind: str
    """`start`, `query`, `towards`, `away from`, `group` or `marks`."""
    text: str
    log_odds: float


@dataclass(frozen=True)
class Fragility:
    images: list[str]
    probability: float
    """From a refit without their marks."""


@dataclass(frozen=True)
class Explanation:
    probability: float
    parts: list[Part]
    """They add up to the image's log-odds."""
    influences: dict[str, float]
    """By marked image, the largest effect first."""
    fragility: Fragility | None

    @property
    def warning(self) -> str | None:
        if self.fragility is None:
            return None
        marks = ("one mark", "two marks")[len(self.fragility.images) - 1]
        return (
            f"This label rests on {marks}: refitted without, the probability goes from "
            f"{self.probability:.0%} to {self.fragility.probability:.0%}."
        )


@dataclass(frozen=True)
class Preview:
    """The ranking with a mark left out."""

    probability: float
    moves: dict[str, int]
    """The top images, with how many places each has risen."""


def image_of(context: Context, file: str) -> str:
    files = collections.files(context.collection)
    return files.images[files.require(file)]


def explain(context: Context, image: str) -> Explanation:
    fitted, vector = personal.fitted(context), _vector(context, image)
    model = fitted.model
    (log_odds,) = model.log_odds_of(vector[None])
    (offset,) = model.prior.offsets(vector[None])
    sizes = (model.prior.parts @ (vector - model.prior.centre)).tolist()
    attributes = sorted(fitted.attributes, key=lambda each: not each.positive)
    terms = [
        ("query", context.search.query),
        *(("towards" if each.positive else "away from", each.text) for each in attributes),
        ("group", "other users' marks"),
    ]
    parts = [
        Part("start", "most images are irrelevant", model.prior.intercept),
        *(Part(*term, size) for term, size in zip(terms, sizes, strict=False)),
        Part("marks", "all of yours", float(log_odds - offset)),
    ]
    effects = influence.influences(model, vector)
    fragility = None
    if flip := influence.flipping_marks(model, vector):
        fragility = Fragility([fitted.images[mark] for mark in flip[0]], _probability(flip[1]))
    by_size = {fitted.images[at]: float(effects[at]) for at in top(np.abs(effects), len(effects))}
    return Explanation(_probability(log_odds), parts, by_size, fragility)


def preview(context: Context, image: str, left_out: str, k: int) -> Preview:
    fitted, index = personal.fitted(context), context.index
    other = fitted.model.without([at for at, each in enumerate(fitted.images) if each == left_out])
    unmarked, before = index.without(context.own_profile.marks), fitted.model.log_odds
    moves = {
        index.images[row]: int((before[unmarked] > before[row]).sum()) - place
        for place, row in enumerate(top(other.log_odds, k, unmarked))
    }
    return Preview(_probability(other.log_odds_of(_vector(context, image)[None])[0]), moves)


def _vector(context: Context, image: str) -> Floats:
    found, raws = context.vectors([image], context.models)
    if not found:
        raise BeholderError("This image cannot be read any more.")
    return np.concatenate([unit(raw[0]) for raw in raws])


def _probability(log_odds: float) -> float:
    return float(sigmoid(np.array(log_odds)))

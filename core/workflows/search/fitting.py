"""Building the ranker for a search."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from cachetools import LRUCache

from beholder.core.attributes.attribute import Attribute
from beholder.core.encoders.models import Model
from beholder.core.errors import BeholderError
from beholder.core.learning.evidence import Evidence, Marked, Side
from beholder.core.learning.personal import Examples, Personal
from beholder.core.learning.ranker import Ranker
from beholder.core.learning.stage import Stage
from beholder.core.vectors import Floats, unit
from beholder.core.workflows.search.context import Context

KEPT = 6


@dataclass(frozen=True, eq=False)
class Fitted:
    ranker: Ranker
    images: list[str]
    """The marked images that it learns from, in its order."""
    attributes: tuple[Attribute, ...]

    @property
    def model(self) -> Personal:
        return self.ranker.model


def fitted(
    context: Context,
    stage: Stage,
    attributes: tuple[Attribute, ...],
    uses_profile: bool = True,
    sae_name: str | None = None,
    references: tuple[str, ...] = (),
) -> Fitted:
    """The last few are kept, so that a click fits only what it has changed."""
    own = context.profile.fitted if context.profile and uses_profile else {}
    others = [each.fitted for each in context.group if uses_profile and stage.is_probabilistic]
    index, models = context.index, context.models_for(stage)
    asked = (models, stage, context.search.query, context.example, attributes, sae_name, references)
    start, marks = (asked, *(tuple(each.items()) for each in others)), tuple(own.items())
    with context.home.locks["fits"]:
        recent: LRUCache[Any, Fitted] = index.derived.setdefault("fits", LRUCache(KEPT))
        found = recent.get((start, marks))
        similar = next((recent[key] for key in list(recent) if key[0] == start), None)
    if found is None:
        images, marked = context.marked(own, models)
        if similar:
            ranker = similar.ranker.given(marked)
        else:
            evidence = [
                _evidence(context, stage, model, own_marks, attributes, sae_name, references)
                for model, own_marks in zip(models, marked, strict=True)
            ]
            group = [Examples.of(context.marked(each, models)[1]) for each in others]
            ranker = Ranker(stage, evidence, group)
        found = Fitted(ranker, images, attributes)
    with context.home.locks["fits"]:
        recent[start, marks] = found
    return found


def _evidence(
    context: Context,
    stage: Stage,
    model: Model,
    marked: Marked,
    attributes: tuple[Attribute, ...],
    sae_name: str | None,
    references: tuple[str, ...],
) -> Evidence:
    space, embed = context.index.spaces[model], context.embed(model)
    vectors = embed([context.search.query, *(each.text for each in attributes)])
    weights = np.array([each.weight for each in attributes], np.float32)
    positive = np.array([each.positive for each in attributes], bool)
    towards, away = (Side(vectors[1:][side], weights[side]) for side in (positive, ~positive))
    reference, query = context.reference_space(references, model), vectors[0]
    if context.example:
        query = unit(_example_vector(context, context.example, model) - reference.centre)
    sae = context.autoencoder(model, sae_name) if stage is Stage.SAE_FEEDBACK else None
    vocabulary = context.vocabulary(model) if stage.is_probabilistic else None
    return Evidence(space, query, towards, away, marked, sae, vocabulary, reference)


def _example_vector(context: Context, image: str, model: Model) -> Floats:
    found, (raw,) = context.vectors([image], [model])
    if not found:
        raise BeholderError("This concept's example image is gone. Search it in other words.")
    return unit(raw[0])

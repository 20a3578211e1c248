"""What a search asks for, and what it has to go on."""

import functools
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from core import limits, names
from core.attributes.attribute import Attribute
from core.attributes.vocabulary import EmbedTexts
from core.embedding.index import Index
from core.embedding.models import Model
from core.embedding.space import Space
from core.errors import BeholderError
from core.judgment import decided
from core.progress import Report, silent
from core.steering.evidence import Evidence, Marked, Side
from core.steering.stage import DEFAULT_STAGE, Stage
from core.workflows import collections, embeddings, profiles
from core.workflows.collections import Collection
from core.workflows.home import reading
from core.workflows.profiles import Profile
from db import marks


@dataclass(frozen=True)
class Search:
    collection: str
    query: str
    user: str | None = None
    concept: str | None = None
    """The concept's name, when the query is other words for it."""
    stage: Stage = DEFAULT_STAGE
    model: Model | None = None
    attributes: tuple[Attribute, ...] = ()
    """For this search alone, in the place of suggested ones."""

    def __post_init__(self) -> None:
        object.__setattr__(self, "query", names.tidy(self.query, "query"))
        if len(self.attributes) > limits.ATTRIBUTES:
            raise BeholderError(f"A search takes at most {limits.ATTRIBUTES} attributes.")

    @property
    def concept_name(self) -> str:
        return self.concept or self.query


class Context:
    """A search's collection and profile, at one point in the log."""

    def __init__(self, search: Search, report: Report = silent, point: int | None = None) -> None:
        self.search, self.report = search, report
        self.collection: Collection = collections.named(search.collection)
        if point is None:
            with reading() as db:
                point = marks.log_point(db)
        self.point = point
        self.profile: Profile | None = profiles.find(search.user, search.concept_name, point)

    @cached_property
    def index(self) -> Index:
        return embeddings.index(self.collection)

    @cached_property
    def models(self) -> tuple[Model, ...]:
        """Those that may be used. Stages 1-6 use the first."""
        chosen = self.search.model
        if chosen and chosen not in self.index.spaces:
            raise BeholderError(f"{self.collection.name} is not indexed with {chosen.spec.title}.")
        return (chosen,) if chosen else tuple(self.index.spaces)

    @property
    def space(self) -> Space:
        return self.index.spaces[self.models[0]]

    def embed(self, model: Model | None = None) -> EmbedTexts:
        return functools.partial(
            embeddings.text_vectors, model or self.models[0], report=self.report
        )

    def marked(self, model: Model, uses_profile: bool = True) -> Marked:
        relevant = decided(self.profile.marks) if self.profile and uses_profile else {}
        raw, found = embeddings.image_vectors(model, list(relevant), self.report)
        return Marked(raw, np.array(list(relevant.values()), bool)[found])

    def evidence(
        self, model: Model, attributes: Sequence[Attribute], uses_profile: bool
    ) -> Evidence:
        vectors = self.embed(model)([self.search.query, *(a.text for a in attributes)])
        weights = np.array([a.weight for a in attributes], np.float32)
        positive = np.array([a.positive for a in attributes], bool)
        towards, away = (Side(vectors[1:][side], weights[side]) for side in (positive, ~positive))
        marked = self.marked(model, uses_profile)
        return Evidence(self.index.spaces[model], vectors[0], towards, away, marked)

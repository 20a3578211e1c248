"""What a search asks for, and what it has to go on."""

import functools
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from beholder.core import limits, names
from beholder.core.attributes.attribute import Attribute
from beholder.core.attributes.vocabulary import PHRASES, EmbedTexts
from beholder.core.encoders.models import Model
from beholder.core.errors import BeholderError
from beholder.core.index.index import Index
from beholder.core.index.space import Space
from beholder.core.learning.autoencoder.sae import SparseAutoencoder
from beholder.core.learning.evidence import Marked
from beholder.core.learning.mode import Mode
from beholder.core.learning.stage import DEFAULT_STAGE, Stage
from beholder.core.progress import Report, silent
from beholder.core.vectors import Floats
from beholder.core.workflows.collections import collections, embeddings, indexes
from beholder.core.workflows.collections.collections import Collection
from beholder.core.workflows.home import Home
from beholder.core.workflows.profiles import profiles, references
from beholder.core.workflows.profiles.profiles import Profile
from beholder.core.workflows.search import autoencoders
from beholder.db import marks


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
    mode: Mode = Mode.FIND
    group: bool = False
    """Start from the group, even if the profile is not set to."""

    def __post_init__(self) -> None:
        object.__setattr__(self, "query", names.tidy(self.query, "query"))
        if len(self.attributes) > limits.ATTRIBUTES:
            raise BeholderError(f"A search takes at most {limits.ATTRIBUTES} attributes.")
        if self.mode not in self.stage.modes:
            raise BeholderError("Teach asks what stage 7 would learn most from, so needs stage 7.")

    @property
    def concept_name(self) -> str:
        return self.concept or self.query


class Context:
    """A search's collection and profile, at one point in the log.

    A ranking gets every vector through it, so that a study can put its pinned ones in their place.
    """

    def __init__(
        self, home: Home, search: Search, report: Report = silent, point: int | None = None
    ) -> None:
        self.home, self.search, self.report = home, search, report
        self.collection: Collection = collections.named(self.home, search.collection)
        if point is None:
            with self.home.reading() as db:
                point = marks.log_point(db)
        self.point = point
        self.profile: Profile | None = profiles.find(
            self.home, search.user, search.concept_name, point
        )

    @classmethod
    def of_profile(
        cls,
        home: Home,
        collection: str,
        concept: str,
        user: str,
        report: Report = silent,
        group: bool = False,
    ) -> "Context":
        """For a concept that exists, in the words of its first query."""
        profile = profiles.require(home, user, concept)
        return cls(home, Search(collection, profile.query, user, profile.name, group=group), report)

    @property
    def own_profile(self) -> Profile:
        """For jobs that make no sense without one."""
        return self.profile or profiles.require(
            self.home, self.search.user or "", self.search.concept_name
        )

    @cached_property
    def index(self) -> Index:
        return indexes.index(self.collection, self.report)

    @cached_property
    def models(self) -> tuple[Model, ...]:
        chosen = self.search.model
        if chosen and chosen not in self.index.spaces:
            raise BeholderError(f"{self.collection.name} is not indexed with {chosen.title}.")
        return tuple(model for model in self.index.spaces if model == chosen or not chosen)

    def models_for(self, stage: Stage) -> tuple[Model, ...]:
        return self.models if stage.is_probabilistic else self.models[:1]

    @property
    def space(self) -> Space:
        return self.index.spaces[self.models[0]]

    @property
    def example(self) -> str | None:
        """The image that stands for the query, if the concept began with one and has no words."""
        profile = self.profile
        own_names = (profile.name, profile.query) if profile else ()
        is_named = names.key(self.search.query) in map(names.key, own_names)
        return profile.example if profile and is_named else None

    @cached_property
    def group(self) -> list[Profile]:
        if self.search.group or (self.profile and self.profile.uses_group):
            return profiles.others(
                self.home, self.search.user, self.search.concept_name, self.point
            )
        return []

    @cached_property
    def references(self) -> tuple[str, ...]:
        """The snapshots that the profile is scaled by. With none, the collection serves."""
        if self.profile is None or not self.profile.fitted:
            return ()
        return references.in_force(self.profile, self.point, self.collection, self.report)

    def reference_space(self, names: tuple[str, ...], model: Model | None = None) -> Space:
        model = model or self.models[0]
        return references.space(self.home, names, model, self.report) or self.index.spaces[model]

    def embed(self, model: Model | None = None) -> EmbedTexts:
        return functools.partial(
            embeddings.text_vectors, self.home, model or self.models[0], report=self.report
        )

    def vocabulary(self, model: Model) -> Floats:
        """The unit vectors of the general descriptors that stage 7 starts from."""
        return self.embed(model)(PHRASES)

    def autoencoder(self, model: Model, name: str | None = None) -> SparseAutoencoder:
        space = self.index.spaces[model]
        return autoencoders.autoencoder(self.home, model, space, self.report, name)

    def vectors(
        self, images: Sequence[str], models: Sequence[Model]
    ) -> tuple[list[str], list[Floats]]:
        """The images that all the models have a vector for, and each model's raw vectors."""
        return embeddings.image_vectors(self.home, models, images, self.report, self.index)

    def marked(
        self, relevant: Mapping[str, bool], models: Sequence[Model]
    ) -> tuple[list[str], list[Marked]]:
        """The images that every one of the models has a vector for, and their marks under each."""
        images, raws = self.vectors(list(relevant), models)
        flags = np.array([relevant[image] for image in images], bool)
        return images, [Marked(raw, flags) for raw in raws]

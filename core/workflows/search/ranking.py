"""Ranking a collection by one stage."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from pydantic import TypeAdapter

from beholder.core.attributes.attribute import Attribute, overlay
from beholder.core.encoders.models import Model
from beholder.core.learning.evidence import Strengths
from beholder.core.learning.mode import Mode
from beholder.core.learning.prior import Scales
from beholder.core.learning.stage import Stage
from beholder.core.workflows.search import fitting, suggestions
from beholder.core.workflows.search.context import Context
from beholder.core.workflows.search.suggestions import Suggested


@dataclass(frozen=True)
class RankingSettings:
    """What is stored with a ranking so that it can be made again.

    A field that is added needs a default under which earlier rankings come out as they did.
    """

    k: int = 0
    mode: Mode = Mode.FIND
    apart: bool = False
    part: tuple[int, int] = (0, 1)
    strengths: Strengths = field(default_factory=Strengths)
    scales: Scales = field(default_factory=Scales)
    group: tuple[int, ...] = ()
    """The ids of the profiles that it started from."""
    references: tuple[str, ...] = ()

    @staticmethod
    def from_record(record: object) -> "RankingSettings":
        return _SETTINGS.validate_python(record)


_SETTINGS = TypeAdapter(RankingSettings)


@dataclass(frozen=True)
class Ranking:
    stage: Stage
    uses_profile: bool
    models: tuple[Model, ...]
    settings: RankingSettings
    attributes: tuple[Attribute, ...]
    suggestion_id: int | None
    sae: str | None
    images: list[str]
    scores: list[float]

    @property
    def condition(self) -> str:
        """What tables and charts call it."""
        is_bare = self.stage is not Stage.BASELINE and not self.uses_profile
        return self.stage.title + (", no profile" if is_bare else "")


@dataclass(frozen=True)
class Recipe:
    """With a search and a point in the log, all that decides a ranking."""

    stage: Stage
    k: int
    attributes: tuple[Attribute, ...] = ()
    uses_profile: bool = True
    mode: Mode = Mode.FIND
    apart: bool = False
    passed_over: Sequence[str] = ()
    part: tuple[int, int] = (0, 1)
    """Which part of the collection, of how many."""
    strengths: Strengths = field(default_factory=Strengths)
    scales: Scales = field(default_factory=Scales)
    sae: str | None = None
    """The name of stage 6's autoencoder. None takes the best at hand."""
    references: tuple[str, ...] = ()
    """The snapshots that stage 7's prior is scaled by. With none, it is the collection."""


def attributes_in_force(
    context: Context, answer: Suggested, uses_profile: bool = True
) -> tuple[Attribute, ...]:
    given = context.search.attributes
    edits = context.profile.edits if context.profile and uses_profile else ()
    return overlay(
        () if given else suggestions.suggested(context, answer, uses_profile), edits, given
    )


def rank(context: Context, answer: Suggested, recipe: Recipe) -> Ranking:
    """Ranks with the attributes and references that are in force, in the place of the recipe's."""
    if not recipe.stage.uses_attributes:
        return rank_as_given(context, recipe)
    attributes = attributes_in_force(context, answer, recipe.uses_profile)
    references = context.references if recipe.uses_profile and recipe.stage.is_probabilistic else ()
    ranking = rank_as_given(context, replace(recipe, attributes=attributes, references=references))
    return replace(ranking, suggestion_id=answer.id)


def rank_as_given(context: Context, recipe: Recipe) -> Ranking:
    """The top k of the images that the user has not marked, whether or not the profile steers."""
    stage, index = recipe.stage, context.index
    uses_profile = recipe.uses_profile and stage is not Stage.BASELINE
    attributes = recipe.attributes if stage.uses_attributes else ()
    fitted = fitting.fitted(context, stage, attributes, uses_profile, recipe.sae, recipe.references)
    ranker = fitted.ranker.tuned(recipe.strengths, recipe.scales)
    marked = context.profile.marks if context.profile else {}
    among = index.without([*marked, *recipe.passed_over]) & index.part(*recipe.part)
    rows = ranker.choose(recipe.mode, recipe.k, among, recipe.apart)
    group = tuple(other.id for other in context.group) if ranker.group else ()
    sae = ranker.evidence[0].sae
    return Ranking(
        stage,
        uses_profile,
        context.models_for(stage),
        RankingSettings(
            recipe.k,
            recipe.mode,
            recipe.apart,
            recipe.part,
            recipe.strengths,
            recipe.scales,
            group,
            recipe.references,
        ),
        attributes,
        None,
        sae.name if sae else None,
        [index.images[row] for row in rows],
        ranker.scores[rows].tolist(),
    )


def recipe_of(ranking: Ranking, passed_over: Sequence[str]) -> Recipe:
    saved = ranking.settings
    return Recipe(
        ranking.stage,
        saved.k,
        ranking.attributes,
        ranking.uses_profile,
        saved.mode,
        saved.apart,
        passed_over,
        saved.part,
        saved.strengths,
        saved.scales,
        ranking.sae,
        saved.references,
    )

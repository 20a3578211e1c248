"""Ranking a collection by one stage."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, field, replace
from typing import Any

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
class Ranking:
    stage: Stage
    uses_profile: bool
    models: tuple[Model, ...]
    settings: dict[str, Any]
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


def attributes_in_force(
    context: Context, answer: Suggested, uses_profile: bool = True
) -> tuple[Attribute, ...]:
    given = context.search.attributes
    edits = context.profile.edits if context.profile and uses_profile else ()
    return overlay(() if given else suggestions.suggested(context, answer), edits, given)


def rank(context: Context, answer: Suggested, recipe: Recipe) -> Ranking:
    """With the attributes that are in force, in the place of the recipe's."""
    if not recipe.stage.uses_attributes:
        return rank_as_given(context, recipe)
    attributes = attributes_in_force(context, answer, recipe.uses_profile)
    return replace(
        rank_as_given(context, replace(recipe, attributes=attributes)), suggestion_id=answer.id
    )


def rank_as_given(context: Context, recipe: Recipe) -> Ranking:
    """The top k of the images that the user has not marked, whether or not the profile steers."""
    stage, index = recipe.stage, context.index
    uses_profile = recipe.uses_profile and stage is not Stage.BASELINE
    attributes = recipe.attributes if stage.uses_attributes else ()
    ranker = fitting.fitted(context, stage, attributes, uses_profile, recipe.sae).ranker
    ranker = ranker.tuned(recipe.strengths, recipe.scales)
    marked = context.profile.marks if context.profile else {}
    among = index.without([*marked, *recipe.passed_over]) & index.part(*recipe.part)
    rows = ranker.choose(recipe.mode, recipe.k, among, recipe.apart)
    settings = {name: getattr(recipe, name) for name in ("k", "mode", "apart", "part")}
    settings |= {"strengths": asdict(recipe.strengths), "scales": asdict(recipe.scales)}
    sae = ranker.evidence[0].sae
    return Ranking(
        stage,
        uses_profile,
        context.models_for(stage),
        settings | {"group": [other.id for other in context.group] if ranker.group else []},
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
        saved["k"],
        ranking.attributes,
        ranking.uses_profile,
        Mode(saved["mode"]),
        saved["apart"],
        passed_over,
        tuple(saved["part"]),
        Strengths(**saved["strengths"]),
        Scales(**saved["scales"]),
        ranking.sae,
    )

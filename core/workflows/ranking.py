"""Ranking a collection by one stage."""

from collections.abc import Iterable
from dataclasses import asdict, dataclass
from typing import Any

from core.attributes.attribute import Attribute, overlay
from core.embedding.models import Model
from core.ranking.mode import Mode
from core.steering.stage import Stage
from core.workflows import rankers, suggestions
from core.workflows.search import Context
from core.workflows.suggestions import Answer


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


def attributes_in_force(
    context: Context, answer: Answer, uses_profile: bool = True
) -> tuple[Attribute, ...]:
    given = context.search.attributes
    edits = context.profile.edits if context.profile and uses_profile else ()
    return overlay(() if given else suggestions.suggested(context, answer), edits, given)


def rank(
    context: Context,
    stage: Stage,
    answer: Answer,
    k: int,
    uses_profile: bool = True,
    passed_over: Iterable[str] = (),
    mode: Mode = Mode.FIND,
    apart: bool = False,
) -> Ranking:
    """The top k of the images that the user has not marked, whether or not the profile steers."""
    uses_profile = uses_profile and stage is not Stage.BASELINE
    attributes = attributes_in_force(context, answer, uses_profile) if stage.uses_attributes else ()
    ranker = rankers.fitted(context, stage, attributes, uses_profile).ranker
    marked = context.profile.marks if context.profile else {}
    rows = ranker.choose(mode, k, context.index.without([*marked, *passed_over]), apart)
    settings = asdict(ranker.scales if stage is Stage.PERSONAL else ranker.strengths)
    group = [other.id for other in context.group] if ranker.group else []
    sae = ranker.evidence[0].sae
    return Ranking(
        stage,
        uses_profile,
        context.models_for(stage),
        settings | {"apart": apart, "group": group},
        attributes,
        answer.id if stage.uses_attributes else None,
        sae.name if sae else None,
        [context.index.images[row] for row in rows],
        ranker.scores[rows].tolist(),
    )

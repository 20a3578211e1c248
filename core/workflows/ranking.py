"""Ranking a collection by one stage."""

from collections.abc import Iterable
from dataclasses import asdict, dataclass, replace
from typing import Any

from core.attributes.attribute import Attribute, overlay
from core.embedding.models import Model
from core.steering.evidence import Strengths
from core.steering.stage import Stage
from core.steering.stages import cosines
from core.vectors import top
from core.workflows import autoencoders, suggestions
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
) -> Ranking:
    """The top k of the images that the user has not marked, whether or not the profile steers."""
    uses_profile = uses_profile and stage is not Stage.BASELINE
    attributes = attributes_in_force(context, answer, uses_profile) if stage.uses_attributes else ()
    model, strengths = context.models[0], Strengths()
    evidence = context.evidence(model, attributes, uses_profile)
    if stage is Stage.SAE_FEEDBACK:
        sae = autoencoders.autoencoder(model, evidence.space, context.report)
        evidence = replace(evidence, sae=sae)
    scores = cosines(stage, evidence, strengths)
    marked = context.profile.marks if context.profile else {}
    rows = top(scores, k, context.index.without([*marked, *passed_over]))
    return Ranking(
        stage,
        uses_profile,
        (model,),
        asdict(strengths),
        attributes,
        answer.id if stage.uses_attributes else None,
        evidence.sae.name if evidence.sae else None,
        [context.index.images[row] for row in rows],
        [round(float(score), 7) for score in scores[rows]],
    )

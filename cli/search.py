"""`beholder search`"""

from typing import Annotated

import typer

from beholder.cli.terminal import (
    AsJson,
    CollectionName,
    FromGroup,
    OneModel,
    StageNumber,
    open_home,
    say,
    say_json,
)
from beholder.core.learning.mode import Mode
from beholder.core.learning.stage import DEFAULT_STAGE


def search(
    collection: CollectionName,
    query: Annotated[str, typer.Argument(help="What you are after.")],
    user: Annotated[str | None, typer.Option(help="Steer by this user's profile.")] = None,
    concept: Annotated[
        str | None, typer.Option(help="The concept, if not named as the query.")
    ] = None,
    stage: StageNumber = DEFAULT_STAGE.value,
    mode: Annotated[
        Mode, typer.Option(case_sensitive=False, help="The likeliest, or the most telling.")
    ] = Mode.FIND,
    model: OneModel = None,
    group: FromGroup = False,
    positive: Annotated[list[str] | None, typer.Option(help="A phrase to pull towards.")] = None,
    negative: Annotated[list[str] | None, typer.Option(help="A phrase to pull away from.")] = None,
    k: Annotated[int, typer.Option("-k", min=1, help="How many results.")] = 24,
    as_json: AsJson = False,
) -> None:
    """List the best images that the user has not marked."""
    found = (
        open_home()
        .collection(collection)
        .rank(
            query,
            k,
            user=user,
            concept=concept,
            mode=mode,
            group=group,
            stage=stage,
            model=model,
            positive=positive,
            negative=negative,
        )
    )
    ranking = found.ranking
    results = list(zip(found.files, ranking.scores, strict=True))
    if as_json:
        say_json(
            {
                "results": [{"file": file, "score": score} for file, score in results],
                "stage": ranking.stage,
                "models": ranking.models,
                "attributes": [vars(attribute) for attribute in ranking.attributes],
                "sae": ranking.sae,
            }
        )
    else:
        say(
            "\n".join(f"{score:8.4f}  {file}" for file, score in results)
            or "Every image is marked."
        )

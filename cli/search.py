"""`beholder search`"""

from typing import Annotated

import typer

from cli.terminal import AsJson, CollectionName, progress, say, say_json
from core import names
from core.attributes.attribute import Attribute
from core.embedding.models import Model
from core.steering.stage import DEFAULT_STAGE, Stage


def search(
    collection: CollectionName,
    query: Annotated[str, typer.Argument(help="What you are after.")],
    user: Annotated[str | None, typer.Option(help="Steer by this user's profile.")] = None,
    concept: Annotated[
        str | None, typer.Option(help="The concept, if not named as the query.")
    ] = None,
    stage: Annotated[
        int, typer.Option(min=1, max=len(Stage), help="How to rank.")
    ] = DEFAULT_STAGE.value,
    model: Annotated[
        Model | None, typer.Option(case_sensitive=False, help="Use this model alone.")
    ] = None,
    positive: Annotated[list[str] | None, typer.Option(help="A phrase to pull towards.")] = None,
    negative: Annotated[list[str] | None, typer.Option(help="A phrase to pull away from.")] = None,
    k: Annotated[int, typer.Option("-k", min=1, help="How many results.")] = 24,
    as_json: AsJson = False,
) -> None:
    """List the best images that the user has not marked."""
    from core.workflows.search import Search
    from core.workflows.searching import top_results

    given = tuple(
        Attribute(names.tidy(text, "attribute"), is_positive)
        for is_positive, texts in ((True, positive), (False, negative))
        for text in texts or ()
    )
    asked = Search(collection, query, user, concept, Stage(stage), model, given)
    with progress() as report:
        found = top_results(asked, k, report)
    for notice in found.notices:
        say(notice, err=True)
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

"""`beholder explain` and `beholder doubts`"""

from dataclasses import asdict
from typing import Annotated, Any

import typer

from beholder.cli.terminal import (
    AsJson,
    CollectionName,
    ConceptName,
    FromGroup,
    User,
    open_home,
    progress,
    say,
    say_json,
)

LISTED = 20


def explain(
    collection: CollectionName,
    concept: ConceptName,
    file: Annotated[str, typer.Argument(help="An image in the collection.")],
    user: User,
    group: FromGroup = False,
    as_json: AsJson = False,
) -> None:
    """Show which marks and phrases give an image its score."""
    from beholder.core.workflows.collections import pictures
    from beholder.core.workflows.profiles import explanations
    from beholder.core.workflows.search.context import Context

    home = open_home()

    with progress() as report:
        context = Context.of_profile(home, collection, concept, user, report, group)
        why = explanations.explain(context, explanations.image_of(context, file))
    files = pictures.file_names(home, list(why.influences), context.collection.id)
    judged = context.own_profile.marks
    marks: list[dict[str, Any]] = [
        {"file": files[i], "influence": size, "mark": judged[i]}
        for i, size in why.influences.items()
    ]
    fragile = [files[image] for image in why.fragility.images] if why.fragility else []
    if as_json:
        parts = [asdict(part) for part in why.parts]
        say_json(
            {"marks": marks, "probability": why.probability, "parts": parts, "rests_on": fragile}
        )
        return
    say(f"Probability {why.probability:.1%}. Its log-odds are the sum of:")
    for part in why.parts:
        say(f"{part.log_odds:+7.2f}  {part.kind}: {part.text}")
    say("The marks that move them most:")
    for mark in marks[:LISTED]:
        say("{influence:+7.2f}  {mark:<10}  {file}".format(**mark))
    if why.warning:
        say(f"{why.warning} ({', '.join(fragile)})")


def doubts(
    collection: CollectionName,
    concept: ConceptName,
    user: User,
    group: FromGroup = False,
    as_json: AsJson = False,
) -> None:
    """List marks by how likely each is a slip."""
    from beholder.core.workflows.collections import pictures
    from beholder.core.workflows.profiles import doubts as workflow
    from beholder.core.workflows.search.context import Context

    home = open_home()

    with progress() as report:
        context = Context.of_profile(home, collection, concept, user, report, group)
        chances = workflow.doubts(context)
    files, judged = (
        pictures.file_names(home, list(chances), context.collection.id),
        context.own_profile.marks,
    )
    marks: list[dict[str, Any]] = [
        {"file": files[i], "doubt": doubt, "mark": judged[i]} for i, doubt in chances.items()
    ]
    if as_json:
        say_json({"marks": marks})
    else:
        say("\n".join("{doubt:6.1%}  {mark:<10}  {file}".format(**mark) for mark in marks))

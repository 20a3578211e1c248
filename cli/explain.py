"""`beholder explain` and `beholder doubts`"""

from dataclasses import asdict
from typing import Annotated

import typer

from beholder.cli.terminal import (
    AsJson,
    CollectionName,
    ConceptName,
    FromGroup,
    User,
    ignore,
    open_home,
    say,
    say_json,
)


def explain(
    collection: CollectionName,
    concept: ConceptName,
    file: Annotated[str, typer.Argument(help="An image in the collection.")],
    user: User,
    group: FromGroup = False,
    as_json: AsJson = False,
) -> None:
    """Show which marks and phrases give an image its score."""
    why = open_home(ignore).profile(concept, user, group=group).explain(collection, file)
    if as_json:
        marks, parts = list(map(asdict, why.influences)), list(map(asdict, why.parts))
        rest = {"probability": why.probability, "parts": parts, "rests_on": why.rests_on}
        say_json({"marks": marks} | rest)
    else:
        say(str(why))


def doubts(
    collection: CollectionName,
    concept: ConceptName,
    user: User,
    group: FromGroup = False,
    as_json: AsJson = False,
) -> None:
    """List marks by how likely each is a slip."""
    marks = open_home().profile(concept, user, group=group).doubt_list(collection)
    if as_json:
        say_json({"marks": list(map(asdict, marks))})
    else:
        say("\n".join(f"{each.doubt:6.1%}  {each.mark:<10}  {each.file}" for each in marks))

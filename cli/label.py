"""`beholder label`"""

from pathlib import Path
from typing import Annotated

import typer

from cli.terminal import CollectionName, ConceptName, FromGroup, User, progress, say


def label(
    collection: CollectionName,
    concept: ConceptName,
    user: User,
    out: Annotated[Path, typer.Option(help="A .csv, a .jsonl, or a folder for images by label.")],
    threshold: Annotated[float, typer.Option(min=0, max=1, help="Relevant from this up.")] = 0.5,
    group: FromGroup = False,
) -> None:
    """Give every image a probability and a label. The user's own marks are kept."""
    from core.workflows import label_exports, personal
    from core.workflows.labelling import Labelling
    from core.workflows.search import Context

    with progress() as report:
        context = Context.of_profile(collection, concept, user, report, group)
        labelling = Labelling(context, threshold)
        label_exports.write(labelling, out)
    say(f"Wrote {out}. {labelling.summary}")
    if quality := labelling.quality():
        say(
            "; ".join(
                f"{name} {value} ({span})" for name, value, span in labelling.readings(quality)
            )
        )
    else:
        say("To learn how good the predictions are, mark an audit on the Concepts page.")
    if notice := personal.plateau_notice(context):
        say(notice)

"""`beholder label`"""

from pathlib import Path
from typing import Annotated

import typer

from beholder.cli.terminal import (
    CollectionName,
    ConceptName,
    FromGroup,
    User,
    open_home,
    say,
)


def label(
    collection: CollectionName,
    concept: ConceptName,
    user: User,
    out: Annotated[Path, typer.Option(help="A .csv, a .jsonl, or a folder for images by label.")],
    threshold: Annotated[
        float | None,
        typer.Option(
            min=0,
            max=1,
            help="Relevant from this up, for this run. By default, the concept's own threshold.",
        ),
    ] = None,
    group: FromGroup = False,
) -> None:
    """Give every image a probability and a label. The user's own marks are kept."""
    labels = open_home().profile(concept, user, group=group).labels(collection, threshold)
    labels.save(out)
    say(f"Wrote {out}. {labels.summary}")
    if labels.readings:
        say("; ".join(f"{name} {value} ({span})" for name, value, span in labels.readings))
    else:
        if labels.audit_notice:
            say(labels.audit_notice)
        say("To learn how good the predictions are, mark an audit on the Concepts page.")
    if notice := labels.plateau_notice:
        say(notice)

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
    progress,
    say,
)
from beholder.core.names import counted

NAMED = 10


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
    from beholder.core.workflows.profiles import label_exports, personal
    from beholder.core.workflows.profiles.labelling import Labelling
    from beholder.core.workflows.search.context import Context

    home = open_home()

    with progress() as report:
        context = Context.of_profile(home, collection, concept, user, report, group)
        labelling = Labelling(context, threshold)
        missing = label_exports.write(labelling, out)
    say(f"Wrote {out}. {labelling.summary}")
    if missing:
        some = ", ".join(missing[:NAMED]) + ", …" * (len(missing) > NAMED)
        gone = counted(len(missing), "file")
        say(f"{gone} had left the disk and got no copy (see missing.csv): {some}", err=True)
    if quality := labelling.quality():
        say(
            "; ".join(
                f"{name} {value} ({span})" for name, value, span in labelling.readings(quality)
            )
        )
    else:
        if labelling.audit_notice:
            say(labelling.audit_notice)
        say("To learn how good the predictions are, mark an audit on the Concepts page.")
    if notice := personal.plateau_notice(context):
        say(notice)

"""`beholder mark`"""

from pathlib import Path
from typing import Annotated

import typer

from beholder.cli.terminal import CollectionName, ConceptName, User, open_home, say
from beholder.core.names import counted


def mark(
    collection: CollectionName,
    concept: ConceptName,
    table: Annotated[
        Path, typer.Argument(help="CSV or .xlsx, with the columns `file` and `mark`.")
    ],
    user: User,
) -> None:
    """Import marks from a table, all or none."""
    from beholder.core.workflows.profiles import mark_tables

    home = open_home()

    done = mark_tables.import_table(home, collection, concept, table, user)
    say(f"Read marks for {counted(done.images, 'image')}; {done.changed:,} new or changed.")
    for notice in done.notices:
        say(notice, err=True)
    if done.contradicted:
        say(f"{counted(done.contradicted, 'image')} had differing rows; the last stands.", err=True)

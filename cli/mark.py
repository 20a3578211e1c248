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
    done = open_home().profile(concept, user).mark(collection, table)
    say(f"Read marks for {counted(done.images, 'image')}; {done.changed:,} new or changed.")

"""`beholder backup`, `beholder restore` and `beholder move`"""

from pathlib import Path
from typing import Annotated

import typer

from beholder.cli.terminal import Yes, confirm, open_home, say
from beholder.core.names import counted


def backup(file: Annotated[Path, typer.Argument(help="The zip to write.")]) -> None:
    """Copy the database, the uploads and the vectors to one file. The app can go on running."""
    from beholder.core.workflows.storage import backups

    home = open_home()

    backups.backup(home, file)
    say(f"Wrote {file}")


def restore(
    file: Annotated[Path, typer.Argument(help="A backup, or a database that a restore kept.")],
    yes: Yes = False,
) -> None:
    """Put everything back as it was at a backup. The app can go on running."""
    from beholder.core.workflows.storage import backups

    done = backups.restore(
        open_home(), file, None if yes else lambda warning: confirm(warning, yes)
    )
    say(f"Restored {file}.")
    if done.withdrawn:
        say(f"Left out {counted(done.withdrawn, 'participant')} who withdrew.")
    if done.lost_marks:
        say(f"Took out {counted(done.lost_marks, 'mark')} that the backup lacks.")
    if done.aside:
        say(f"The database from before is kept as {done.aside}")


def move() -> None:
    """Move the database from SQLite to the PostgreSQL server in BEHOLDER_DATABASE_URL."""
    from beholder.core.workflows.storage import moving

    home = open_home()

    say(f"Moved {counted(moving.to_postgres(home), 'row')}.")

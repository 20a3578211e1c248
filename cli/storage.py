"""`beholder backup`, `beholder restore` and `beholder move`"""

from pathlib import Path
from typing import Annotated

import typer

from beholder.cli.terminal import Yes, confirm, open_home, say
from beholder.core.names import counted


def backup(file: Annotated[Path, typer.Argument(help="The zip to write.")]) -> None:
    """Copy the database, the uploads and the vectors to one file. The app can go on running."""
    open_home().backup(file)
    say(f"Wrote {file}")


def restore(
    file: Annotated[Path, typer.Argument(help="A backup, or a database that a restore kept.")],
    yes: Yes = False,
) -> None:
    """Put everything back as it was at a backup. The app can go on running."""
    notices: list[str] = []
    done = open_home(notices.append).restore(file, None if yes else confirm)
    say("\n".join([f"Restored {file}.", *notices]))
    if done.aside:
        say(f"The database from before is kept as {done.aside}")


def move() -> None:
    """Move the database from SQLite to the PostgreSQL server in BEHOLDER_DATABASE_URL."""
    say(f"Moved {counted(open_home().move_to_postgres(), 'row')}.")

"""`beholder backup`, `beholder restore` and `beholder move`"""

from pathlib import Path
from typing import Annotated

import typer

from cli.terminal import Yes, confirm, say
from core.names import counted


def backup(file: Annotated[Path, typer.Argument(help="The zip to write.")]) -> None:
    """Copy the database, the uploads and the vectors to one file. The app can go on running."""
    from core.workflows import backups

    backups.backup(file)
    say(f"Wrote {file}")


def restore(file: Annotated[Path, typer.Argument(help="A backup.")], yes: Yes = False) -> None:
    """Put everything back as it was at a backup. The app can go on running."""
    from core.workflows import backups

    aside = backups.restore(file, lambda warning: confirm(warning, yes))
    say(f"Restored {file}." + (f" The database from before is kept as {aside}" if aside else ""))


def move() -> None:
    """Move the database from SQLite to the PostgreSQL server in BEHOLDER_DATABASE_URL."""
    from core.workflows import moving

    say(f"Moved {counted(moving.to_postgres(), 'row')}.")

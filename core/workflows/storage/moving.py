"""Moving a home's database from SQLite to PostgreSQL."""

from beholder.core.errors import BeholderError
from beholder.core.workflows.home import DATABASE, MOVED, Home, plain_errors
from beholder.db import lookup, postgres, sqlite


def to_postgres(home: Home) -> int:
    """All rows or none. Gives their number."""
    path = home.folder / DATABASE
    if not home.settings.database_url:
        raise BeholderError("Set BEHOLDER_DATABASE_URL to the empty database to move to.")
    if not path.exists():
        raise BeholderError(f"There is no {path} to move.")
    if sqlite.is_in_use(path):
        raise BeholderError("Stop Beholder first: marks made during the move would be left behind.")
    with plain_errors(home.folder), sqlite.opened(path) as source, home.writing() as target:
        copied = postgres.copy_rows(source, target) if lookup.is_empty(target) else None
    if copied is None:
        raise BeholderError("That PostgreSQL database is not empty. Nothing was moved.")
    path.replace(home.folder / MOVED)
    return copied

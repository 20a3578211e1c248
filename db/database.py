"""Transactions and the schema's revision, on either kind of database."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TypeAlias

from sqlalchemy import Connection, Engine, Row, inspect, orm, text
from sqlalchemy.exc import IntegrityError

Db: TypeAlias = orm.Session
Record: TypeAlias = Row[*tuple[Any, ...]]

MIGRATIONS = Path(__file__).parent.parent / "migrations"
# Read from the files' names, as importing Alembic would slow every start.
REVISIONS = sorted(path.name[:4] for path in (MIGRATIONS / "versions").glob("[0-9]*.py"))


class NewerDatabaseError(Exception):
    pass


class Database:
    """Writers take turns, so marks are committed in the order of their ids."""

    def __init__(self, engine: Engine) -> None:
        self.engine = engine
        self.reading = orm.sessionmaker(engine, expire_on_commit=False).begin
        self._writer = orm.sessionmaker(writer(engine), expire_on_commit=False)
        # SQLite makes those who wait sleep and try again, so some would wait for long.
        self._turn = threading.Lock()

    @contextmanager
    def writing(self) -> Iterator[Db]:
        with self._turn, self._writer.begin() as db:
            yield db

    def scrub(self) -> None:
        """Overwrites deleted rows on disk, where the database lets one."""


def writer(engine: Engine) -> Engine:
    """Its transactions take the write lock as they begin."""
    return engine.execution_options(writes=True)


def lacks_its_parent(error: IntegrityError) -> bool:
    """Whether a row was refused because a row that it points to does not exist."""
    code = getattr(error.orig, "sqlite_errorname", None) or getattr(error.orig, "sqlstate", None)
    return code in ("SQLITE_CONSTRAINT_FOREIGNKEY", "23503")


def revision(engine: Engine) -> str | None:
    with engine.connect() as connection:
        if not inspect(connection).has_table("alembic_version"):
            return None
        found: str | None = connection.scalar(text("SELECT version_num FROM alembic_version"))
    if found not in (None, *REVISIONS):
        raise NewerDatabaseError(found)
    return found


def upgrade(connection: Connection, to: str = "head") -> None:
    from alembic import command, config

    settings = config.Config(attributes={"connection": connection})
    settings.set_main_option("script_location", str(MIGRATIONS).replace("%", "%%"))
    command.upgrade(settings, to)

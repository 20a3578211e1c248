"""Opening the SQLite file, at the newest schema."""

import sqlite3
from contextlib import closing
from pathlib import Path
from typing import Any, TypeAlias

from filelock import FileLock
from sqlalchemy import URL, Connection, Engine, Row, create_engine, event, inspect, orm, text

Db: TypeAlias = orm.Session
Record: TypeAlias = Row[*tuple[Any, ...]]

MIGRATIONS = Path(__file__).parent.parent / "migrations"
# Read from the files' names, as importing Alembic would slow every start.
REVISIONS = sorted(path.name[:4] for path in (MIGRATIONS / "versions").glob("[0-9]*.py"))


class NewerDatabaseError(Exception):
    pass


class Database:
    def __init__(self, path: Path) -> None:
        self.engine = _engine(path, "PRAGMA foreign_keys = ON", "PRAGMA secure_delete = ON")
        if _revision(self.engine) != REVISIONS[-1]:
            with FileLock(f"{path}.lock"):
                _migrate(path)
        self.reading = orm.sessionmaker(self.engine, expire_on_commit=False).begin
        # A transaction that starts as a reader cannot wait for the write lock; it would fail.
        writer = self.engine.execution_options(begin="BEGIN IMMEDIATE")
        self.writing = orm.sessionmaker(writer, expire_on_commit=False).begin

    def scrub(self) -> None:
        """Empties the write-ahead log, which still holds rows that were deleted."""
        with closing(self.engine.raw_connection()) as connection:
            connection.cursor().execute("PRAGMA wal_checkpoint(TRUNCATE)")


def _engine(path: Path, *pragmas: str) -> Engine:
    engine = create_engine(
        URL.create("sqlite", database=str(path)), connect_args={"timeout": 60}, max_overflow=-1
    )

    @event.listens_for(engine, "connect")
    def configure(connection: sqlite3.Connection, _: object) -> None:
        connection.isolation_level = None
        for pragma in ("PRAGMA synchronous = FULL", *pragmas):
            connection.execute(pragma)

    @event.listens_for(engine, "begin")
    def begin(connection: Connection) -> None:
        connection.exec_driver_sql(connection.get_execution_options().get("begin", "BEGIN"))

    return engine


def _revision(engine: Engine) -> str | None:
    with engine.connect() as connection:
        if not inspect(connection).has_table("alembic_version"):
            return None
        revision: str | None = connection.scalar(text("SELECT version_num FROM alembic_version"))
    if revision not in (None, *REVISIONS):
        raise NewerDatabaseError(revision)
    return revision


def _migrate(path: Path) -> None:
    from alembic import command, config

    # Foreign keys stay off: rebuilding a table with them on would delete its children.
    engine = _engine(path, "PRAGMA journal_mode = WAL")
    if (revision := _revision(engine)) not in (None, REVISIONS[-1]):
        backup = path.with_name(f"{path.stem}-format-{revision}.db")
        with closing(sqlite3.connect(path)) as live, closing(sqlite3.connect(backup)) as copy:
            live.backup(copy)
    with engine.execution_options(begin="BEGIN IMMEDIATE").begin() as connection:
        settings = config.Config(attributes={"connection": connection})
        settings.set_main_option("script_location", str(MIGRATIONS).replace("%", "%%"))
        command.upgrade(settings, "head")
    engine.dispose()

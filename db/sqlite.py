"""The database as a file."""

import sqlite3
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import TypeVar

from filelock import FileLock
from sqlalchemy import URL, Connection, Engine, StaticPool, create_engine, event, text

from beholder.db.database import REVISIONS, Database, Db, revision, upgrade, writer
from beholder.db.schema import METADATA

WAIT_SECONDS = 60
Result = TypeVar("Result")


class Sqlite(Database):
    def __init__(self, path: Path) -> None:
        super().__init__(engine(path, "PRAGMA foreign_keys = ON", "PRAGMA secure_delete = ON"))
        if revision(self.engine) != REVISIONS[-1]:
            with FileLock(f"{path}.lock"):
                _migrate(path)
            self.engine.dispose()

    def scrub(self) -> None:
        """Empties the write-ahead log, which still holds rows that were deleted."""
        with closing(self.engine.raw_connection()) as connection:
            connection.cursor().execute("PRAGMA wal_checkpoint(TRUNCATE)")


class Blank(Database):
    """Empty tables in memory, which are read in the place of a file that does not exist."""

    def __init__(self) -> None:
        shared = {"check_same_thread": False}
        super().__init__(create_engine("sqlite://", poolclass=StaticPool, connect_args=shared))
        METADATA.create_all(self.engine)


@contextmanager
def opened(path: Path) -> Iterator[Db]:
    """One transaction on a file at the newest schema, which is then closed."""
    database = Sqlite(path)
    try:
        with database.writing() as db:
            yield db
    finally:
        database.engine.dispose()


def engine(path: Path, *pragmas: str) -> Engine:
    url = URL.create("sqlite", database=str(path))
    made = create_engine(url, connect_args={"timeout": WAIT_SECONDS}, pool_size=10, max_overflow=-1)

    @event.listens_for(made, "connect")
    def configure(connection: sqlite3.Connection, _: object) -> None:
        connection.isolation_level = None
        for pragma in ("PRAGMA synchronous = FULL", *pragmas):
            connection.execute(pragma)

    @event.listens_for(made, "begin")
    def begin(connection: Connection) -> None:
        # A transaction that starts as a reader cannot wait for the write lock; it would fail.
        writes = connection.get_execution_options().get("writes")
        connection.exec_driver_sql("BEGIN IMMEDIATE" if writes else "BEGIN")

    return made


def copy(source: Path, target: Path) -> None:
    """One moment's state, put in place in one transaction. Either file may be in use."""
    with closing(_connect(source)) as old, closing(_connect(target)) as new:
        old.backup(new)


def replace(source: Path, target: Path, while_locked: Callable[[], Result]) -> Result:
    """Copies `source` over `target` in one transaction, and gives the result of `while_locked`.

    That is called once no one else can write to `target`. It still reads what `target` held, may
    change `source`, and raises to leave `target` as it was.
    """
    results: list[Result] = []

    def after_page(status: int, _left: int, _total: int) -> None:
        # The first page takes the write lock. SQLite starts again if the source then changes.
        if status == sqlite3.SQLITE_OK and not results:
            results.append(while_locked())

    with closing(_connect(source)) as old, closing(_connect(target)) as new:
        old.backup(new, pages=1, progress=after_page)
        new.execute("PRAGMA wal_checkpoint(TRUNCATE)")
    return results[0]


def is_beholders(path: Path) -> bool:
    """Whether the file is a Beholder database, in any format."""
    with suppress(sqlite3.DatabaseError), closing(_connect(path)) as connection:
        connection.execute("SELECT version_num, event FROM alembic_version, marks LIMIT 0")
        return True
    return False


def missing_participants(path: Path) -> list[tuple[str, str, int]]:
    """Gives a study's token, a pseudonym that it gave out and lacks, and the last id given out.

    The file can be in any format, and is not migrated. A damaged one gives nothing.
    """
    with suppress(sqlite3.DatabaseError), closing(_connect(path)) as connection:
        last = dict(connection.execute("SELECT name, seq FROM sqlite_sequence"))
        present = set(connection.execute("SELECT study_id, pseudonym FROM participants"))
        return [
            (token, f"P{number:03}", last["participants"])
            for study, token, given in connection.execute("SELECT id, token, invited FROM studies")
            for number in range(1, given + 1)
            if (study, f"P{number:03}") not in present
        ]
    return []


def is_whole(path: Path) -> bool:
    with suppress(sqlite3.DatabaseError), closing(_connect(path)) as connection:
        return connection.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
    return False


def is_in_use(path: Path) -> bool:
    """Only a connection that has the file to itself can lock it whole."""
    with suppress(sqlite3.OperationalError), closing(_connect(path, 0)) as connection:
        connection.executescript("PRAGMA locking_mode = EXCLUSIVE; BEGIN EXCLUSIVE; COMMIT")
        return False
    return True


def last_ids(db: Db) -> dict[str, int]:
    """By table, the highest that was ever given out."""
    return {row.name: row.seq for row in db.execute(text("SELECT name, seq FROM sqlite_sequence"))}


def skip_ids(db: Db, used: dict[str, int]) -> None:
    own = last_ids(db)
    db.execute(text("DELETE FROM sqlite_sequence"))
    for name, last in (own | used).items():
        row = {"name": name, "seq": max(last, own.get(name, 0))}
        db.execute(text("INSERT INTO sqlite_sequence VALUES (:name, :seq)"), row)


def _connect(path: Path, wait_seconds: float = WAIT_SECONDS) -> sqlite3.Connection:
    return sqlite3.connect(path, timeout=wait_seconds)


def _migrate(path: Path) -> None:
    # Foreign keys stay off: rebuilding a table with them on would delete its children.
    bare = engine(path, "PRAGMA journal_mode = WAL")
    if (found := revision(bare)) not in (None, REVISIONS[-1]):
        copy(path, path.with_name(f"{path.stem}-format-{found}.db"))
    with writer(bare).begin() as connection:
        upgrade(connection)
    bare.dispose()

"""The database on a PostgreSQL server, which several app processes can share."""

from sqlalchemy import Connection, create_engine, event, func, insert, make_url, select

from beholder.db import sqlite
from beholder.db.database import REVISIONS, Database, Db, revision, upgrade, writer
from beholder.db.schema import METADATA

WRITE_LOCK = int.from_bytes(b"beholder")
ROWS = 5_000


class Postgres(Database):
    def __init__(self, url: str) -> None:
        address = make_url(url).set(drivername="postgresql+psycopg")
        super().__init__(create_engine(address, pool_pre_ping=True))
        event.listen(self.engine, "begin", _begin)
        if revision(self.engine) != REVISIONS[-1]:
            with writer(self.engine).begin() as connection:
                upgrade(connection)


def copy_rows(source: Db, target: Db) -> int:
    """From SQLite, into empty tables. Gives their number."""
    last_ids = sqlite.last_ids(source)
    copied = 0
    for table in METADATA.sorted_tables:
        # A row can point to a later one of its own table, so those links are set afterwards.
        own = [key.parent for key in table.foreign_keys if key.column.table is table]
        for rows in source.execute(select(table)).mappings().partitions(ROWS):
            target.execute(insert(table), [{**row, **{c.name: None for c in own}} for row in rows])
            copied += len(rows)
        for link in own:
            for row, to in source.execute(select(table.c.id, link).where(link.is_not(None))):
                target.execute(table.update().filter_by(id=row).values({link: to}))
        if "id" in table.c:
            last = last_ids.get(table.name) or source.scalar(select(func.max(table.c.id))) or 1
            target.execute(select(func.setval(func.pg_get_serial_sequence(table.name, "id"), last)))
    return copied


def _begin(connection: Connection) -> None:
    """As in SQLite: one writer at a time, and a reader sees one moment's state."""
    connection.exec_driver_sql(
        f"SELECT pg_advisory_xact_lock({WRITE_LOCK})"
        if connection.get_execution_options().get("writes")
        else "SET TRANSACTION ISOLATION LEVEL REPEATABLE READ"
    )

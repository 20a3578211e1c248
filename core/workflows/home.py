"""The folder that holds all that Beholder stores."""

import importlib.util
import sqlite3
import threading
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path
from typing import Any, TypeVar

from cachetools import LRUCache
from sqlalchemy.exc import DatabaseError, IntegrityError, NoResultFound

from beholder.core.encoders.models import Model
from beholder.core.errors import BeholderError
from beholder.core.index.cache import VectorCache
from beholder.core.progress import Job
from beholder.core.settings import Settings
from beholder.db.database import Database, Db, NewerDatabaseError, lacks_its_parent
from beholder.db.postgres import Postgres
from beholder.db.sqlite import Blank, Sqlite

DATABASE = "beholder.db"
MOVED = "beholder-before-move.db"

Value = TypeVar("Value")


class Home:
    """One installation's database, caches and jobs. The first write creates it on disk."""

    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.folder = settings.home
        self.cache = self.folder / "cache"
        self.snapshots = self.folder / "snapshots"
        self.scratch = self.cache / "scratch"
        self.indexes = self.cache / "indexes"
        self.jobs: dict[int, Job] = {}
        """The latest indexing job of each collection."""
        self.locks: defaultdict[object, threading.Lock] = defaultdict(threading.Lock)
        self._memory: dict[str, LRUCache[Any, Any]] = {}
        self._database: Database | None = None

    def reading(self) -> AbstractContextManager[Db]:
        """A transaction that sees one moment's state. A missing home reads as an empty one."""
        return self._transaction(write=False)

    def writing(self) -> AbstractContextManager[Db]:
        """A transaction that commits all of its block or none of it."""
        return self._transaction(write=True)

    def database(self, create: bool = False) -> Database:
        with self.locks["database"], plain_errors(self.folder):
            if self._database is None:
                if create:
                    self.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
                self._database = _database(self.settings, create)
            return self._database or Blank()

    def require(self) -> None:
        """Refuses a home that does not exist."""
        if isinstance(self.database(), Blank):
            raise BeholderError(
                f"There is no home in {self.folder}. Check BEHOLDER_HOME, or add a collection."
            )

    def close(self) -> None:
        """Lets go of the database and of what is in memory. The next use opens them again."""
        self._memory.clear()
        if self._database:
            self._database.engine.dispose()

    def remember(self, kind: str, most: int, key: object, make: Callable[[], Value]) -> Value:
        """What `make` gives for `key`, from memory if it is one of the last `most` of its kind."""
        with self.locks["memory"]:
            cache = self._memory.setdefault(kind, LRUCache(most))
            if key in cache:
                return cache[key]
        value = make()
        with self.locks["memory"]:
            return cache.setdefault(key, value)

    def forget(self, kind: str, is_outdated: Callable[[Any], bool] = bool) -> None:
        """Drops those of a kind whose keys are outdated, or all."""
        with self.locks["memory"]:
            for key in list(filter(is_outdated, cache := self._memory.get(kind, LRUCache(0)))):
                del cache[key]

    def vectors(self, model: Model, kind: str = "images") -> VectorCache:
        """An encoder's cache of images, of texts, or of one collection's ready vectors."""
        path = self.cache / f"{model.spec.key}-{kind}.vectors"
        return self.remember("vectors", 64, path, lambda: VectorCache(path, model.spec.dimensions))

    def thumbnail(self, image: str) -> Path:
        return self.cache / "thumbnails" / image[:2] / f"{image}.jpg"

    def example(self, image: str) -> Path:
        return self.folder / "examples" / image

    @contextmanager
    def _transaction(self, write: bool) -> Iterator[Db]:
        database = self.database(create=write)
        with plain_errors(self.folder), (database.writing if write else database.reading)() as db:
            yield db


@contextmanager
def plain_errors(folder: Path) -> Iterator[None]:
    """Turns failures of the database and the disk into messages for the user."""
    try:
        yield
    except NewerDatabaseError as error:
        raise BeholderError(
            f"The data in {folder} was written by a newer Beholder. Upgrade to open it."
        ) from error
    except NoResultFound as error:
        raise GoneError from error
    except IntegrityError as error:
        if lacks_its_parent(error):
            raise GoneError from error
        raise
    except (DatabaseError, sqlite3.DatabaseError, OSError) as error:
        cause = getattr(error, "orig", error)
        said = " ".join(str(cause).split())
        if type(cause).__module__.startswith("psycopg"):
            raise StorageError(f"PostgreSQL cannot be used: {said}") from error
        advice = "Check that the disk has room and that the folder can be written to."
        if getattr(cause, "sqlite_errorname", "").startswith(("SQLITE_CORRUPT", "SQLITE_NOTADB")):
            advice = "It is damaged: put a backup in its place with `beholder restore`."
        raise StorageError(f"The data in {folder} cannot be used: {said}. {advice}") from error


def _database(settings: Settings, create: bool) -> Database | None:
    if settings.database_url:
        if importlib.util.find_spec("psycopg") is None:
            raise BeholderError(
                'PostgreSQL needs an extra: in the checkout, pip install ".[postgres]"'
            )
        return Postgres(settings.database_url.get_secret_value())
    if not (settings.home / DATABASE).exists():
        if (settings.home / MOVED).exists():
            raise BeholderError("This home's database was moved. Set BEHOLDER_DATABASE_URL.")
        if not create:
            return None
    return Sqlite(settings.home / DATABASE)


class StorageError(BeholderError):
    """Nothing was stored, but the same request may succeed later."""


class GoneError(BeholderError):
    """What a request names is no longer stored, so the same request would fail again."""

    def __init__(self) -> None:
        super().__init__("It was deleted meanwhile, or replaced by a merge or a restore.")

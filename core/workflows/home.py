"""The folder that holds all that Beholder stores."""

import functools
import importlib.util
import sqlite3
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from contextvars import ContextVar
from pathlib import Path

from sqlalchemy.exc import DatabaseError, IntegrityError, NoResultFound

from beholder.core.embedding.cache import VectorCache
from beholder.core.embedding.models import Model
from beholder.core.errors import BeholderError
from beholder.core.settings import Settings, read_settings
from beholder.db.database import Database, Db, NewerDatabaseError, lacks_its_parent
from beholder.db.postgres import Postgres
from beholder.db.sqlite import Blank, Sqlite

DATABASE = "beholder.db"
MOVED = "beholder-before-move.db"

_may_create = ContextVar("may_create", default=True)


class Home:
    def __init__(self, settings: Settings, create: bool = True) -> None:
        """Opens the home. Unless it may `create` one, a missing home reads as an empty one."""
        self.settings = settings
        self.folder = settings.home
        self.cache = self.folder / "cache"
        self.scratch = self.cache / "scratch"
        with plain_errors(self.folder):
            if create:
                self.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            self.database = _database(settings, create)
        self.image_vectors, self.text_vectors = (
            {m: VectorCache(self.cache / f"{m}-{kind}.vectors", m.spec.dimensions) for m in Model}
            for kind in ("images", "texts")
        )

    def require(self) -> None:
        """Refuses a home that does not exist."""
        if isinstance(self.database, Blank):
            raise BeholderError(
                f"There is no home in {self.folder}. Check BEHOLDER_HOME, or add a collection."
            )

    def thumbnail(self, image: str) -> Path:
        return self.cache / "thumbnails" / image[:2] / f"{image}.jpg"

    def example(self, image: str) -> Path:
        return self.folder / "examples" / image

    @contextmanager
    def transaction(self, write: bool) -> Iterator[Db]:
        if write:
            self.require()
        begin = self.database.writing if write else self.database.reading
        with plain_errors(self.folder), begin() as db:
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


def _database(settings: Settings, create: bool) -> Database:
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
            return Blank()
    return Sqlite(settings.home / DATABASE)


class StorageError(BeholderError):
    """Nothing was stored, but the same request may succeed later."""


class GoneError(BeholderError):
    """What a request names is no longer stored, so the same request would fail again."""

    def __init__(self) -> None:
        super().__init__("It was deleted meanwhile, or replaced by a merge or a restore.")


@functools.cache
def home() -> Home:
    return Home(read_settings(), _may_create.get())


@contextmanager
def never_created() -> Iterator[None]:
    """Within the block, a home that is missing stays missing."""
    was_open, token = home.cache_info().currsize, _may_create.set(False)
    try:
        yield
    finally:
        _may_create.reset(token)
        if not was_open and home.cache_info().currsize and isinstance(home().database, Blank):
            home.cache_clear()


def reading() -> AbstractContextManager[Db]:
    return home().transaction(write=False)


def writing() -> AbstractContextManager[Db]:
    """Commits all of the block or none of it."""
    return home().transaction(write=True)

"""The folder that holds all that Beholder stores."""

import functools
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path

from sqlalchemy.exc import DatabaseError, IntegrityError

from core.embedding.cache import VectorCache
from core.embedding.models import Model
from core.errors import BeholderError
from core.settings import Settings, read_settings
from db.database import Database, Db, NewerDatabaseError


class Home:
    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.folder = settings.home
        self.cache = self.folder / "cache"
        self.scratch = self.cache / "scratch"
        with self._plain_errors():
            self.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            self._database = Database(self.folder / "beholder.db")
        self.image_vectors, self.text_vectors = (
            {m: VectorCache(self.cache / f"{m}-{kind}.vectors", m.spec.dimensions) for m in Model}
            for kind in ("images", "texts")
        )

    def thumbnail(self, image: str) -> Path:
        return self.cache / "thumbnails" / image[:2] / f"{image}.jpg"

    def example(self, image: str) -> Path:
        return self.folder / "examples" / image

    def scrub(self) -> None:
        self._database.scrub()

    @contextmanager
    def transaction(self, write: bool) -> Iterator[Db]:
        begin = self._database.writing if write else self._database.reading
        with self._plain_errors(), begin() as db:
            yield db

    @contextmanager
    def _plain_errors(self) -> Iterator[None]:
        try:
            yield
        except NewerDatabaseError as error:
            raise BeholderError(
                f"{self.folder} was written by a newer Beholder. Upgrade to open it."
            ) from error
        except IntegrityError:
            raise
        except (DatabaseError, OSError) as error:
            raise StorageError(
                f"The data in {self.folder} cannot be used: {getattr(error, 'orig', error)}. "
                "Check that the disk has room and that the folder can be written to."
            ) from error


class StorageError(BeholderError):
    """Nothing was stored, but the same request may succeed later."""


@functools.cache
def home() -> Home:
    return Home(read_settings())


def reading() -> AbstractContextManager[Db]:
    return home().transaction(write=False)


def writing() -> AbstractContextManager[Db]:
    """Commits all of the block or none of it."""
    return home().transaction(write=True)

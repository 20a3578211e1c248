"""Which indexing run may change a collection. A newer run, a stop or a restore ends it."""

from collections.abc import Iterator
from contextlib import contextmanager

from beholder.core.errors import BeholderError
from beholder.core.workflows.collections.collections import (
    Collection,
    collection_of,
    own_row,
    portable,
)
from beholder.db import base, collection_models
from beholder.db.database import Db


def begin_indexing(collection: Collection) -> Collection:
    """Starts a run. Gives the collection as it is now, for that run to pass to `changing`."""
    with collection.home.writing() as db:
        row = own_row(db, collection)
        row.pending, row.indexing_run = True, base.random_id()
        return collection_of(collection.home, row)


def stop_indexing(collection: Collection) -> None:
    """Ends the run in any process, and keeps it from going on when the app starts."""
    with collection.home.writing() as db:
        if row := db.get(collection_models.Collection, collection.id):
            row.indexing_run = None


@contextmanager
def changing(collection: Collection) -> Iterator[Db]:
    """A transaction for an indexing run. It raises if the collection is no longer that run's."""
    with collection.home.writing() as db:
        row = own_row(db, collection)
        if row.indexing_run != collection.indexing_run or row.folder != portable(
            collection.home, collection.folder
        ):
            raise BeholderError(
                f"Indexing {collection.name} ended, as it was stopped, moved or restored from a "
                "backup meanwhile. Refresh it to go on."
            )
        yield db


def publish(collection: Collection, images: int, pending: bool) -> Collection:
    """Has every process read the collection anew. Unless it is still `pending`, the run ends."""
    with changing(collection) as db:
        row = own_row(db, collection)
        row.images, row.pending, row.revision = images, pending, row.revision + 1
        row.indexing_run = row.indexing_run if pending else None
        return collection_of(collection.home, row)

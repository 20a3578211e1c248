"""Indexing behind the pages: it goes on when they are closed, and resumes when the app starts."""

import logging
import os
import sys
import threading

from beholder.core.errors import BeholderError
from beholder.core.progress import CancelledError, Job
from beholder.core.workflows.collections import (
    collections,
    indexes,
    indexing,
    indexing_runs,
)
from beholder.core.workflows.collections.collections import Collection
from beholder.core.workflows.home import Home


def latest(collection: Collection) -> Job | None:
    return collection.home.jobs.get(collection.id)


def start(collection: Collection) -> None:
    """A job that is under way hands over to the new one, which keeps its work."""
    _end(collection)
    collection.home.jobs[collection.id] = job = Job()
    threading.Thread(target=_run, args=(collection, job), daemon=True).start()


def cancel(collection: Collection) -> None:
    """Stops indexing until the collection is refreshed, also after a restart."""
    _end(collection)
    indexing_runs.stop_indexing(collection)


def _end(collection: Collection) -> None:
    if job := collection.home.jobs.pop(collection.id, None):
        job.cancelled = True


def resume(home: Home) -> None:
    for collection in collections.every(home):
        if collection.indexing_run:
            start(collection)


def _run(collection: Collection, job: Job) -> None:
    if sys.platform == "linux":  # Where it holds for this thread and those that it starts.
        os.nice(10)
    with collection.home.locks["indexing"]:
        try:
            outcome = indexing.refresh(collection, job.report)
            job.report("Getting ready to search", 0, 0)
            indexes.warm_up(collection.home)
            job.outcome = outcome
        except CancelledError:
            return
        except (BeholderError, OSError) as error:
            job.error = str(error)
        except Exception:
            logging.getLogger(__name__).exception("Indexing failed")
            job.error = "Indexing failed. The terminal that runs Beholder has the details."

"""Indexing behind the pages: it goes on when they are closed, and resumes when the app starts."""

import logging
import os
import sys
import threading
import time
from dataclasses import dataclass, field

from beholder.core.errors import BeholderError
from beholder.core.workflows import collections, embeddings, indexing
from beholder.core.workflows.collections import Collection


class _CancelledError(BaseException):
    """Passes through the handlers that turn a library's failures into messages."""


@dataclass
class Job:
    step: str = "Waiting for its turn"
    done: int = 0
    total: int = 0
    outcome: indexing.Indexed | None = None
    error: str | None = None
    cancelled: bool = False
    _step_began: tuple[float, int] = field(default=(0.0, 0))

    @property
    def running(self) -> bool:
        return self.outcome is None and self.error is None

    @property
    def seconds_left(self) -> float | None:
        began, done_then = self._step_began
        if self.done <= done_then or not self.total:
            return None
        return (time.monotonic() - began) / (self.done - done_then) * (self.total - self.done)

    def report(self, step: str, done: int, total: int) -> None:
        if self.cancelled:
            raise _CancelledError
        if step != self.step:
            self._step_began = (time.monotonic(), done)
        self.step, self.done, self.total = step, done, total


_jobs: dict[int, Job] = {}
_one_at_a_time = threading.Lock()


def latest(collection: Collection) -> Job | None:
    return _jobs.get(collection.id)


def start(collection: Collection) -> None:
    """A job that is under way hands over to the new one, which keeps its work."""
    _end(collection)
    _jobs[collection.id] = job = Job()
    threading.Thread(target=_run, args=(collection, job), daemon=True).start()


def cancel(collection: Collection) -> None:
    """Stops indexing until the collection is refreshed, also after a restart."""
    _end(collection)
    collections.stop_indexing(collection)


def _end(collection: Collection) -> None:
    if job := _jobs.pop(collection.id, None):
        job.cancelled = True


def resume() -> None:
    for collection in collections.every():
        if collection.indexing_run:
            start(collection)


def _run(collection: Collection, job: Job) -> None:
    if sys.platform == "linux":  # Where it holds for this thread and those that it starts.
        os.nice(10)
    with _one_at_a_time:
        try:
            outcome = indexing.refresh(collection, job.report)
            job.report("Getting ready to search", 0, 0)
            embeddings.warm_up()
            job.outcome = outcome
        except _CancelledError:
            return
        except (BeholderError, OSError) as error:
            job.error = str(error)
        except Exception:
            logging.getLogger(__name__).exception("Indexing failed")
            job.error = "Indexing failed. The terminal that runs Beholder has the details."

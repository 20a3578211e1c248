"""How long jobs say where they are."""

import time
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, TypeAlias

# (step, done, total). A total of 0 means that it is not known.
Report: TypeAlias = Callable[[str, int, int], None]


def silent(step: str, done: int, total: int) -> None:
    """The report of a job that nobody watches."""


class CancelledError(BaseException):
    """Passes through the handlers that turn a library's failures into messages."""


@dataclass
class Job:
    """Work on another thread: where it is, and how it ended."""

    step: str = "Waiting for its turn"
    done: int = 0
    total: int = 0
    outcome: Any = None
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
            raise CancelledError
        if step != self.step:
            self._step_began = (time.monotonic(), done)
        self.step, self.done, self.total = step, done, total

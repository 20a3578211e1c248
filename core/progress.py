"""How long jobs say where they are."""

from collections.abc import Callable
from typing import TypeAlias

# (step, done, total). A total of 0 means that it is not known.
Report: TypeAlias = Callable[[str, int, int], None]


def silent(step: str, done: int, total: int) -> None:
    """The report of a job that nobody watches."""

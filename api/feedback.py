"""How a call tells its caller where it is, and what they should know."""

import html
import inspect
import sys
import time
import warnings
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from typing import Any

from beholder.core.errors import BeholderError
from beholder.core.names import counted
from beholder.core.progress import Report, silent

NAMED = 10
REDRAW_SECONDS = 0.2


class BeholderWarning(UserWarning):
    """A notice about a call that succeeded, such as rows or files that it left out."""


def warn(notice: str) -> None:
    """Issues a notice as a warning, at the caller's own line."""
    frame, level = inspect.currentframe(), 1
    while frame and frame.f_globals.get("__name__", "").startswith("beholder.api."):
        frame, level = frame.f_back, level + 1
    warnings.warn(notice, BeholderWarning, stacklevel=level)


def skipped_notice(reasons: Mapping[str, str]) -> str | None:
    """Counts the files that were skipped, and names the first few with their reasons."""
    some = [f"{file} ({reason})" for file, reason in list(reasons.items())[:NAMED]]
    more = ", …" * (len(reasons) > NAMED)
    return f"Skipped {counted(len(reasons), 'file')}: {', '.join(some)}{more}" if some else None


@contextmanager
def working(report: Report | None = None) -> Iterator[Report]:
    """Surrounds a call's work: it shows progress, and a failure of the disk is a BeholderError.

    Without a `report`, there is a bar in Jupyter and in a terminal, and nothing in a pipe.
    """
    with ExitStack() as stack:
        if report is None and is_in_notebook():
            report = stack.enter_context(_notebook_bar())
        elif report is None and sys.stderr and sys.stderr.isatty():
            report = stack.enter_context(_terminal_bar())
        try:
            yield report or silent
        except OSError as error:
            raise BeholderError(str(error)) from error


def is_in_notebook() -> bool:
    return "IPython" in sys.modules and hasattr(sys.modules["IPython"].get_ipython(), "kernel")


@contextmanager
def _terminal_bar() -> Iterator[Report]:
    from rich.console import Console
    from rich.progress import MofNCompleteColumn, Progress

    bar = Progress(
        *Progress.get_default_columns(),
        MofNCompleteColumn(),
        console=Console(stderr=True),
        transient=True,
        redirect_stdout=False,
    )

    def report(step: str, done: int, total: int) -> None:
        if not bar.tasks or bar.tasks[0].description != step:
            for task in bar.task_ids:
                bar.remove_task(task)
            bar.add_task(step, total=total or None)
            bar.start()
        bar.update(bar.task_ids[0], completed=done, total=total or None)

    try:
        yield report
    finally:
        if bar.tasks:
            bar.stop()


@contextmanager
def _notebook_bar() -> Iterator[Report]:
    """Plain HTML, since rich's bar and tqdm's need ipywidgets."""
    handle: Any = None
    last_step, due = "", 0.0

    def report(step: str, done: int, total: int) -> None:
        nonlocal handle, last_step, due
        if step == last_step and time.monotonic() < due:
            return
        last_step, due = step, time.monotonic() + REDRAW_SECONDS
        size = f' value="{done}" max="{total}"' if total else ""
        words = f"{step}: {done:,} of {total:,}" if total else step
        shown = {"text/html": f"<progress{size}></progress> {html.escape(words)}"}
        if handle:
            handle.update(shown, raw=True)
        else:
            handle = sys.modules["IPython.display"].display(shown, raw=True, display_id=True)

    try:
        yield report
    finally:
        if handle:
            handle.update({"text/html": ""}, raw=True)

"""What the commands share: options, progress and output."""

import json
import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Annotated

import typer

from beholder.core.encoders.models import Model
from beholder.core.errors import BeholderError
from beholder.core.learning.stage import Stage
from beholder.core.progress import Report

if TYPE_CHECKING:
    from beholder.core.workflows.home import Home

AsJson = Annotated[bool, typer.Option("--json", help="Print JSON, and nothing else.")]
CollectionName = Annotated[str, typer.Argument(metavar="COLLECTION", help="A collection's name.")]
ConceptName = Annotated[str, typer.Argument(metavar="CONCEPT", help="A concept's name.")]
User = Annotated[str, typer.Option(help="Whose profile it is.")]
StageNumber = Annotated[int, typer.Option(min=1, max=len(Stage), help="How to rank.")]
OneModel = Annotated[
    Model | None, typer.Option(parser=Model, metavar="NAME", help="Use this model alone.")
]
FromGroup = Annotated[bool, typer.Option("--group", help="Start from other users' profiles.")]
Yes = Annotated[bool, typer.Option("--yes", help="Do not ask first.")]
OnlyUser = Annotated[str | None, typer.Option(help="Only this user's sessions.")]


def open_home() -> "Home":
    """The home that the environment names."""
    from beholder.core.settings import read_settings
    from beholder.core.workflows.home import Home

    return Home(read_settings())


def say(text: str, err: bool = False) -> None:
    """Control characters in a name must not reach the terminal."""
    typer.echo(re.sub(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]", "\ufffd", text), err=err)


def confirm(warning: str, yes: bool) -> None:
    """Goes on only if the user agrees."""
    if not yes:
        say(f"{warning} Go on? [y/N]", err=True)
        if sys.stdin.readline().strip().lower() not in ("y", "yes"):
            raise BeholderError("Nothing was changed. To go on without being asked, add --yes.")


def say_json(value: object) -> None:
    typer.echo(json.dumps(value, default=str))


@contextmanager
def progress() -> Iterator[Report]:
    """A bar with the time left on a terminal, and a line for each download or wait elsewhere."""
    if not sys.stderr.isatty():
        said: set[str] = set()

        def note(step: str, done: int, total: int) -> None:
            if step.startswith(("Downloading", "Waiting")) and step not in said:
                said.add(step)
                say(step, err=True)

        yield note
        return

    from rich.console import Console
    from rich.progress import MofNCompleteColumn, Progress

    columns = (*Progress.get_default_columns(), MofNCompleteColumn())
    with Progress(*columns, console=Console(stderr=True), transient=True) as bar:

        def report(step: str, done: int, total: int) -> None:
            if not bar.tasks or bar.tasks[0].description != step:
                for task in bar.task_ids:
                    bar.remove_task(task)
                bar.add_task(step, total=total or None)
            bar.update(bar.task_ids[0], completed=done, total=total or None)

        yield report

"""What the commands share: options, progress and output."""

import json
import re
import sys
from collections.abc import Callable
from typing import Annotated

import typer

import beholder
from beholder.core.errors import BeholderError
from beholder.core.learning.stage import Stage
from beholder.core.progress import Report

AsJson = Annotated[bool, typer.Option("--json", help="Print JSON, and nothing else.")]
CollectionName = Annotated[str, typer.Argument(metavar="COLLECTION", help="A collection's name.")]
ConceptName = Annotated[str, typer.Argument(metavar="CONCEPT", help="A concept's name.")]
User = Annotated[str, typer.Option(help="Whose profile it is.")]
StageNumber = Annotated[int, typer.Option(min=1, max=len(Stage), help="How to rank.")]
OneModel = Annotated[str | None, typer.Option(metavar="NAME", help="Use this model alone.")]
FromGroup = Annotated[bool, typer.Option("--group", help="Start from other users' profiles.")]
Yes = Annotated[bool, typer.Option("--yes", help="Do not ask first.")]
OnlyUser = Annotated[str | None, typer.Option(help="Only this user's sessions.")]


def open_home(on_notice: Callable[[str], object] | None = None) -> "beholder.Home":
    """The home that the environment names. Notices go to standard error, or to `on_notice`."""
    return beholder.open(on_notice=on_notice or say_aside, on_progress=progress())


def progress() -> Report | None:
    """None on a terminal, which gets the API's bar. A pipe gets a line for a download or wait."""
    said: set[str] = set()

    def note(step: str, done: int, total: int) -> None:
        if step.startswith(("Downloading", "Waiting")) and step not in said:
            said.add(step)
            say_aside(step)

    return None if sys.stderr.isatty() else note


def ignore(notice: str) -> None:
    """For a command that words the notices itself."""


def say(text: str, err: bool = False) -> None:
    """Control characters in a name must not reach the terminal."""
    typer.echo(re.sub(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]", "\ufffd", text), err=err)


def say_aside(text: str) -> None:
    """Prints to standard error."""
    say(text, err=True)


def confirm(warning: str) -> None:
    """Goes on only if the user agrees."""
    say_aside(f"{warning} Go on? [y/N]")
    if sys.stdin.readline().strip().lower() not in ("y", "yes"):
        raise BeholderError("Nothing was changed. To go on without being asked, add --yes.")


def say_json(value: object) -> None:
    typer.echo(json.dumps(value, default=str))

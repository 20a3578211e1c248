"""The commands. Each imports its workflows when it runs, so that the others start quickly."""

import sys

import typer

from beholder.cli import (
    add,
    analyze,
    classifier,
    explain,
    label,
    mark,
    search,
    serve,
    sessions,
    simulate,
    storage,
    study,
)
from beholder.cli.terminal import say
from beholder.core.errors import BeholderError

app = typer.Typer(add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None)
for command in (
    serve.serve,
    add.add,
    search.search,
    mark.mark,
    sessions.sessions,
    sessions.export,
    simulate.simulate,
    label.label,
    classifier.classifier,
    classifier.predict,
    explain.explain,
    explain.doubts,
    analyze.analyze,
    storage.backup,
    storage.restore,
    storage.move,
):
    app.command()(command)
app.command("import")(sessions.import_export)
app.add_typer(study.app, name="study")


@app.callback(invoke_without_command=True)
def beholder(context: typer.Context) -> None:
    """Teach image search what you mean. With no command, opens the app."""
    if context.invoked_subcommand is None:
        serve.serve()


def run() -> None:
    try:
        sys.exit(app(prog_name="beholder", standalone_mode=False))
    except typer.TyperException as error:
        say(f"{error.format_message()} See --help.", err=True)
        sys.exit(2)
    except (BeholderError, OSError) as error:
        say(str(error), err=True)
        sys.exit(1)

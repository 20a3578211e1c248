"""`beholder study`"""

from pathlib import Path
from typing import Annotated

import typer

from beholder.cli.terminal import AsJson, CollectionName, Yes, confirm, open_home, say
from beholder.core.names import counted

app = typer.Typer(help="Run a user study.", rich_markup_mode=None)
StudyName = Annotated[str, typer.Argument(metavar="STUDY", help="A study's name.")]


@app.command()
def template(collection: CollectionName) -> None:
    """Print a design to start from: the baseline against stages 2-7, over three sessions."""
    from beholder.core.studies import design

    say(design.template(collection).toml())


@app.command()
def launch(design: Annotated[Path, typer.Argument(help="A design in TOML.")]) -> None:
    """Freeze a design, open the study, and print its open link."""
    say(open_home().launch(design).link)


@app.command()
def invite(study: StudyName, count: Annotated[int, typer.Option(min=1)] = 1) -> None:
    """Print personal links."""
    for pseudonym, link in open_home().study(study).invite(count).items():
        say(f"{pseudonym}  {link}")


@app.command()
def status(study: StudyName, as_json: AsJson = False) -> None:
    """Show who is where, and who looks careless."""
    table = open_home().study(study).status()
    if as_json:
        say(f'{{"participants": {table.to_json(orient="records")}}}')
    else:
        say(table.round(2).to_string(index=False, na_rep="") if len(table) else "No one yet.")


@app.command()
def close(study: StudyName) -> None:
    """Take no more participants or marks."""
    open_home().study(study).close()


@app.command()
def withdraw(study: StudyName, participant: str, yes: Yes = False) -> None:
    """Erase a participant and all that they did."""
    open_home().study(study).withdraw(participant, None if yes else confirm)


@app.command()
def verify(study: StudyName) -> None:
    """Make every analysed ranking again, and fail if one comes out otherwise."""
    total = open_home().study(study).verify()
    say(f"All of {counted(total, 'ranking')} came out the same.")


@app.command()
def export(study: StudyName, out: Annotated[Path, typer.Option(help="The zip to write.")]) -> None:
    """Write the report, the tables, the TREC files and the design."""
    open_home().study(study).export(out)
    say(f"Wrote {out}")

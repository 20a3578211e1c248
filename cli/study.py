"""`beholder study`"""

from pathlib import Path
from typing import Annotated

import typer

from beholder.cli.terminal import AsJson, CollectionName, Yes, confirm, open_home, progress, say
from beholder.core.errors import BeholderError
from beholder.core.files import written_whole
from beholder.core.names import counted

app = typer.Typer(help="Run a user study.", rich_markup_mode=None)
StudyName = Annotated[str, typer.Argument(metavar="STUDY", help="A study's name.")]


def _link(token: str) -> str:
    from beholder.core.workflows.studies import address
    from beholder.core.workflows.studies.participants import link

    home = open_home()

    return link(address.current(home), token)


@app.command()
def template(collection: CollectionName) -> None:
    """Print a design to start from: the baseline against stages 2-7, over three sessions."""
    from beholder.core.studies import design

    say(design.template(collection).toml())


@app.command()
def launch(design: Annotated[Path, typer.Argument(help="A design in TOML.")]) -> None:
    """Freeze a design, open the study, and print its open link."""
    from beholder.core.studies.design import from_toml
    from beholder.core.tables.reading import read_text
    from beholder.core.workflows.studies import lifecycle

    home = open_home()

    with progress() as report:
        study, notices = lifecycle.launch(home, from_toml(read_text(design)), report)
    for notice in notices:
        say(notice, err=True)
    say(_link(study.token))


@app.command()
def invite(study: StudyName, count: Annotated[int, typer.Option(min=1)] = 1) -> None:
    """Print personal links."""
    from beholder.core.workflows.studies import lifecycle, participants

    home = open_home()

    for each in participants.invite(lifecycle.named(home, study), count):
        say(f"{each.pseudonym}  {_link(each.token)}")


@app.command()
def status(study: StudyName, as_json: AsJson = False) -> None:
    """Show who is where, and who looks careless."""
    from beholder.core.workflows.studies import lifecycle, results

    home = open_home()

    table = results.StudyResults(lifecycle.named(home, study)).progress
    if as_json:
        say(f'{{"participants": {table.to_json(orient="records")}}}')
    else:
        say(table.round(2).to_string(index=False, na_rep="") if len(table) else "No one yet.")


@app.command()
def close(study: StudyName) -> None:
    """Take no more participants or marks."""
    from beholder.core.workflows.studies import lifecycle

    home = open_home()

    lifecycle.set_open(lifecycle.named(home, study), False)


@app.command()
def withdraw(study: StudyName, participant: str, yes: Yes = False) -> None:
    """Erase a participant and all that they did."""
    from beholder.core.workflows.studies import lifecycle, participants

    home = open_home()

    person = participants.named(lifecycle.named(home, study), participant)
    confirm(f"This erases {person.pseudonym}'s marks and answers for good.", yes)
    participants.withdraw(person)


@app.command()
def verify(study: StudyName) -> None:
    """Make every analysed ranking again, and fail if one comes out otherwise."""
    from beholder.core.workflows.studies import lifecycle, results

    home = open_home()

    with progress() as report:
        differing, total = results.StudyResults(lifecycle.named(home, study)).not_reproduced(report)
    if differing:
        raise BeholderError(f"{differing:,} of {counted(total, 'ranking')} came out otherwise.")
    say(f"All of {counted(total, 'ranking')} came out the same.")


@app.command()
def export(study: StudyName, out: Annotated[Path, typer.Option(help="The zip to write.")]) -> None:
    """Write the report, the tables, the TREC files and the design."""
    from beholder.core.workflows.storage import exports
    from beholder.core.workflows.studies import lifecycle, results

    home = open_home()

    with written_whole(out) as file:
        file.write(exports.zipped(results.StudyResults(lifecycle.named(home, study)).files()))
    say(f"Wrote {out}")

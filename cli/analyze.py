"""`beholder analyze`"""

from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from beholder.cli.terminal import (
    AsJson,
    CollectionName,
    ignore,
    open_home,
    say,
    say_aside,
    say_json,
)

if TYPE_CHECKING:
    from beholder.api.analysis import AnalysisOptions, Branch

Tags = list[str] | None


def analyze(
    collection: CollectionName,
    results: Annotated[
        str, typer.Argument(help="A table, a stored run's name or, with --user, a concept.")
    ],
    any_of: Annotated[Tags, typer.Option("--any", help="Has one of these tags.")] = None,
    all_of: Annotated[Tags, typer.Option("--all", help="Has all of these.")] = None,
    none_of: Annotated[Tags, typer.Option("--not", help="Is known to lack these.")] = None,
    columns: Annotated[str | None, typer.Option(help="Each column's role, with commas.")] = None,
    truth: Annotated[str | None, typer.Option(help="The tag that is the true label.")] = None,
    user: Annotated[str | None, typer.Option(help="Analyse this user's profile.")] = None,
    against: Annotated[str | None, typer.Option(help="A table or run to compare with.")] = None,
    predicted: Annotated[str | None, typer.Option(help="Which tags go with this label?")] = None,
    discover: Annotated[bool, typer.Option("--discover", help="Seek untagged groups.")] = False,
    ontology: Annotated[Path | None, typer.Option(help="A hierarchy in Turtle.")] = None,
    thresholds: Annotated[
        tuple[float, float, float, float] | None, typer.Option(help="For great, good, ok, fair.")
    ] = None,
    turtle: Annotated[Path | None, typer.Option(help="Write the run as RDF.")] = None,
    as_json: AsJson = False,
) -> None:
    """Find where a model, or a profile, fails. The run is stored."""
    home = open_home(ignore)
    own = home.collection(collection)
    options: AnalysisOptions = {"ontology": ontology, "thresholds": thresholds}
    run = (
        home.profile(results, user).analyze(own, **options)
        if user
        else own.analyze(results, columns=columns, truth=truth, **options)
    ).select(any_of, all_of, none_of)
    answers = dict(run.answers)
    if predicted:
        answers["predicted"] = run.predicted(predicted)
    if against:
        other = own.analyze(against, columns=columns, truth=truth)
        if notice := other.unmatched_notice():
            say_aside(notice)
        answers["against"] = run.against(other)
    if discover:
        answers["discovered"] = run.discover()
    if "leaning" in answers:
        answers["leaning"] = answers.pop("leaning")  # It is said last.
    if turtle:
        run.save_turtle(turtle)

    if notice := run.unmatched_notice() if as_json else run.unmatched_notice(most=None):
        say_aside(notice)
    if as_json:
        said = {name: asdict(answer) for name, answer in answers.items()}
        rest = {"run": run.name, "unmatched": list(map(asdict, run.unmatched)), "answers": said}
        say_json(asdict(run.overall) | {"tree": list(map(_as_json, run.tree))} | rest)
    else:
        say("\n".join([*run.outline(), "", *(answer.sentence for answer in answers.values())]))


def _as_json(branch: "Branch") -> dict[str, Any]:
    rest = {"p": branch.p, "worse": branch.worse, "children": list(map(_as_json, branch.children))}
    return {"name": branch.name} | asdict(branch.figures) | rest

"""`beholder analyze`"""

from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from beholder.cli.terminal import AsJson, CollectionName, open_home, progress, say, say_json
from beholder.core.errors import BeholderError
from beholder.core.files import written_whole
from beholder.core.names import counted

if TYPE_CHECKING:
    from collections.abc import Mapping, Sequence

    from beholder.core.analysis.accuracy import Tally
    from beholder.core.analysis.analysis import Group
    from beholder.core.analysis.ontology import Node
    from beholder.core.analysis.rules import Thresholds
    from beholder.core.workflows.analysis.runs import Run

Tags = list[str] | None
LISTED = 10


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
    from beholder.core.analysis import questions
    from beholder.core.analysis.accuracy import Tally
    from beholder.core.analysis.analysis import Selection
    from beholder.core.analysis.rules import Thresholds
    from beholder.core.tables.reading import read_text
    from beholder.core.tables.tags import YES
    from beholder.core.workflows.analysis import runs
    from beholder.core.workflows.analysis.analyzer import Analyzer
    from beholder.core.workflows.search.context import Context

    home = open_home()

    selection = Selection(*(tuple(tags or ()) for tags in (any_of, all_of, none_of)))
    limits = Thresholds(*thresholds or ())
    with progress() as report:
        run = (
            runs.from_profile(Context.of_profile(home, collection, results, user, report))
            if user
            else _run(collection, results, columns, truth)
        )
        analyzer = Analyzer(run, read_text(ontology) if ontology else None, report)
        analysis = analyzer.analysis
        chosen = analysis.selected(selection) == YES
        groups, tally = analysis.groups(chosen), Tally.of(analysis.correct, chosen)
        answers = {
            "selection": questions.on_selection(analysis, selection, limits),
            "trouble": questions.trouble(groups, tally),
        }
        if any(node.is_region for node in analysis.nodes.values()):
            answers["occlusion"] = questions.occlusion(groups, tally)
        if predicted:
            answers["predicted"] = questions.associations(analysis, predicted)
        if against:
            other = _run(collection, against, columns, truth)
            _say_unmatched(other, LISTED)
            answers["against"] = analyzer.against(other, selection)
        if discover:
            answers["discovered"] = analyzer.discovery.answer
        if run.profile:
            answers["leaning"] = analyzer.leaning(report)
    if turtle:
        with written_whole(turtle) as file:
            file.write(analyzer.turtle(limits))

    tree = _tree(analysis.tree, groups, limits)
    _say_unmatched(run, LISTED if as_json else None)
    if as_json:
        said = {name: asdict(answer) for name, answer in answers.items()}
        rest = {"run": run.name, "unmatched": list(map(asdict, run.unmatched)), "answers": said}
        say_json(_figures(tally, limits) | {"tree": tree} | rest)
    else:
        _say_tree(tree)
        say("\n" + "\n".join(answer.sentence for answer in answers.values()))


def _run(name: str, results: str, columns: str | None, truth: str | None) -> "Run":
    from beholder.core.tables.results import Role, guess, layout
    from beholder.core.workflows.analysis import runs
    from beholder.core.workflows.collections import collections

    home = open_home()

    collection, path = collections.named(home, name), Path(results)
    if not path.is_file() and (stored := runs.named(collection, results)):
        return stored
    table, roles = layout(path)
    if columns:
        written = columns.lower().replace(",", " ").split()
        if not set(written) <= set(Role):
            raise BeholderError(f"--columns takes these: {', '.join(Role)}.")
        roles = list(map(Role, written))
    if roles is None:
        raise BeholderError(
            f"{path.name} has no header with `image` and `prediction`. Its first row is: "
            f"{' | '.join(table.lines[0][1])[:200]}. Name its columns, as in "
            f"--columns {','.join(guess(table))}"
        )
    return runs.from_table(collection, path.stem[:90], table, roles, truth)


def _say_unmatched(run: "Run", most: int | None) -> None:
    if run.unmatched:
        say(f"Left out {counted(len(run.unmatched), 'row')} of {run.name}:", err=True)
    for each in run.unmatched[:most]:
        say(f"  line {each.line}: {each.reason}", err=True)


def _figures(tally: "Tally", limits: "Thresholds") -> dict[str, Any]:
    rating = limits.rating(tally.correct, tally.total)
    return asdict(tally) | {
        "accuracy": tally.accuracy,
        "interval": tally.interval,
        "rating": rating,
    }


def _tree(
    nodes: "Sequence[Node]", groups: "Mapping[str, Group]", limits: "Thresholds"
) -> list[dict[str, Any]]:
    return [
        {"name": node.name}
        | _figures(groups[node.name].tally, limits)
        | {"p": groups[node.name].p, "worse": groups[node.name].is_worse}
        | {"children": _tree(node.children, groups, limits)}
        for node in nodes
    ]


def _say_tree(tree: list[dict[str, Any]], indent: str = "") -> None:
    for node in (node for node in tree if node["total"]):
        figures = "{total:7,}  {accuracy:6.1%}  {interval[0]:6.1%} to {interval[1]:6.1%}  {rating}"
        alarm = ", worse than the rest" if node["worse"] else ""
        say(f"{indent + node['name']:<40}{figures.format(**node)}{alarm}")
        _say_tree(node["children"], indent + "  ")

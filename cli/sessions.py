"""`beholder sessions`, `beholder export` and `beholder import`"""

from dataclasses import asdict
from pathlib import Path
from typing import Annotated, Literal

import typer

from beholder.cli.terminal import AsJson, OnlyUser, open_home, say, say_json
from beholder.core.names import counted


def sessions(user: OnlyUser = None, as_json: AsJson = False) -> None:
    """List sessions, the newest first, with their metrics."""
    from beholder.core.workflows.sessions import metrics, rounds
    from beholder.core.workflows.sessions import sessions as workflow

    home = open_home()

    found = workflow.matching(home, workflow.Filter(user))
    made = workflow.marks_made(home, found)
    scores = metrics.scores(rounds.of_sessions(home, (session.id for session in found)))
    scored = metrics.grouped(scores, lambda score: score.session)
    means = {session.id: metrics.by_condition(scored.get(session.id, [])) for session in found}
    if as_json:
        listed = [
            asdict(session)
            | {
                "started": session.started.isoformat(),
                "marks": made[session.id],
                "metrics": {name: asdict(mean) for name, mean in means[session.id].items()},
                "rankings": [asdict(score) for score in scored.get(session.id, [])],
            }
            for session in found
        ]
        say_json({"sessions": listed})
        return
    for session in found:
        state = " (open)" if session.is_open else ""
        say(f"{session.started:%Y-%m-%d %H:%M}  {session.user}  {session.title}{state}")
        for concept, count in made[session.id].items():
            say(f"  {concept}: {counted(count, 'mark')}")
        for condition, mean in means[session.id].items():
            say(
                f"  {condition:<30} P@5 {mean.p_at_5:.2f}  P@10 {mean.p_at_10:.2f}  "
                f"nDCG@10 {mean.ndcg_at_10:.2f}  {mean.judged:.0%} judged"
            )
    if not found:
        say("No sessions yet. A search with --user starts one.")


def export(
    out: Annotated[Path, typer.Option(help="The folder to write to.")],
    form: Annotated[Literal["csv", "trec"], typer.Option("--format", case_sensitive=False)] = "csv",
    user: OnlyUser = None,
) -> None:
    """Write marks, rankings and metrics as CSV, or as TREC qrels and runs."""
    from beholder.core.workflows.sessions.sessions import Filter
    from beholder.core.workflows.storage import export_folders, exports

    home = open_home()

    written = export_folders.write(home, out, exports.Format(form), Filter(user))
    say(f"Wrote {', '.join(written)} to {out}")


def import_export(
    path: Annotated[Path, typer.Argument(metavar="EXPORT", help="A CSV export's folder or zip.")],
    as_user: Annotated[
        str | None, typer.Option("--as", help="Give its one user this name.")
    ] = None,
) -> None:
    """Merge a colleague's marks, attributes and sessions. What is here already is left alone."""
    from beholder.core.workflows.storage import merging

    home = open_home()

    say(str(merging.merge(home, path, as_user)))

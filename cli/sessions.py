"""`beholder sessions`, `beholder export` and `beholder import`"""

from dataclasses import asdict
from pathlib import Path
from typing import Annotated, Literal

import typer

from beholder.cli.terminal import AsJson, OnlyUser, open_home, say, say_json
from beholder.core.names import counted


def sessions(user: OnlyUser = None, as_json: AsJson = False) -> None:
    """List sessions, the newest first, with their metrics."""
    found = open_home().session_summaries(user)
    if as_json:
        listed = [asdict(each) for each in found]
        for each in listed:
            each["session"]["started"] = each["session"]["started"].isoformat()
        say_json({"sessions": [each.pop("session") | each for each in listed]})
        return
    for summary in found:
        session = summary.session
        state = " (open)" if session.is_open else ""
        say(f"{session.started:%Y-%m-%d %H:%M}  {session.user}  {session.title}{state}")
        for concept, count in summary.marks.items():
            say(f"  {concept}: {counted(count, 'mark')}")
        for condition, mean in summary.metrics.items():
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
    say(f"Wrote {', '.join(open_home().export(out, form, user))} to {out}")


def import_export(
    path: Annotated[Path, typer.Argument(metavar="EXPORT", help="A CSV export's folder or zip.")],
    as_user: Annotated[
        str | None, typer.Option("--as", help="Give its one user this name.")
    ] = None,
) -> None:
    """Merge a colleague's marks, attributes and sessions. What is here already is left alone."""
    say(str(open_home().import_export(path, as_user)))

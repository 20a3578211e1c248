"""`beholder simulate`"""

from pathlib import Path
from typing import Annotated

import typer

from beholder.cli.terminal import (
    AsJson,
    CollectionName,
    OneModel,
    StageNumber,
    open_home,
    progress,
    say,
    say_json,
)
from beholder.core.learning.mode import Mode
from beholder.core.learning.stage import DEFAULT_STAGE, Stage


def simulate(
    collection: CollectionName,
    concepts: Annotated[Path, typer.Argument(help="Rows `concept`, `file` of relevant images.")],
    stage: StageNumber = DEFAULT_STAGE.value,
    mode: Annotated[
        Mode | None, typer.Option(case_sensitive=False, help="teach for stage 7, else find.")
    ] = None,
    model: OneModel = None,
    noise: Annotated[float, typer.Option(min=0, max=0.5, help="The share of wrong marks.")] = 0,
    as_json: AsJson = False,
) -> None:
    """Measure how fast a stage learns, with a simulated user and known labels."""
    from beholder.core.learning.simulation import Protocol
    from beholder.core.workflows.search import simulations

    home = open_home()

    protocol = Protocol(mode or (Mode.TEACH if stage == Stage.PERSONAL else Mode.FIND), noise=noise)
    truth, left_out = simulations.truth_from_table(home, collection, concepts)
    with progress() as report:
        played = simulations.simulate(
            home, collection, truth, Stage(stage), protocol, model, report
        )
    for notice in filter(None, [left_out, *played.notices]):
        say(notice, err=True)
    if as_json:
        say_json(
            {point.marks: {"ap": point.ap, "p_at_10": point.p_at_10} for point in played.curve}
        )
        return
    say("marks     AP   P@10  (on held-out images)")
    for point in played.curve:
        say(f"{point.marks:5}  {point.ap:.3f}  {point.p_at_10:.3f}")

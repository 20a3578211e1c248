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
    say,
    say_json,
)
from beholder.core.learning.mode import Mode
from beholder.core.learning.stage import DEFAULT_STAGE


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
    own = open_home().collection(collection)
    played = own.simulate(concepts, stage=stage, mode=mode, model=model, noise=noise)
    if as_json:
        say_json({p.marks: {"ap": p.ap, "p_at_10": p.p_at_10} for p in played.points})
    else:
        say(str(played))

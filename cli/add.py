"""`beholder add`"""

from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

from beholder.cli.terminal import AsJson, open_home, progress, say, say_json
from beholder.core.encoders.models import Model
from beholder.core.errors import BeholderError
from beholder.core.names import counted


def add(
    name: Annotated[str, typer.Argument(help="What to call the collection.")],
    folder: Annotated[Path, typer.Argument(help="Its images, which are only read.")],
    model: Annotated[
        list[Model] | None,
        typer.Option(
            parser=Model,
            metavar="NAME",
            help="clip unless given; siglip2, hf-hub:OWNER/REPO or ARCHITECTURE/PRETRAINED.",
        ),
    ] = None,
    tags: Annotated[Path | None, typer.Option(help="A table: `file` and a column a tag.")] = None,
    vectors: Annotated[
        list[Path] | None,
        typer.Option(help="For each --model: an .npz, or clip-retrieval's folder."),
    ] = None,
    limit: Annotated[int | None, typer.Option(min=1, help="Take a random subset.")] = None,
    no_limit: Annotated[bool, typer.Option("--no-limit", help="Lift an earlier --limit.")] = False,
    ray: Annotated[
        str | None, typer.Option(help="Embed on the Ray cluster at this address.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Index a folder as a collection. Run again, it refreshes."""
    from beholder.core.workflows.collections import collections, indexing

    home = open_home()

    if limit and no_limit:
        raise BeholderError("Give --limit or --no-limit, not both.")
    subset: collections.Subset = None if no_limit else limit or "as before"
    with progress() as report:
        done = indexing.add(
            home, name, folder, model or (), subset, tags, vectors or (), report, ray
        )
    if as_json:
        say_json(asdict(done))
        return
    for skipped in done.skipped:
        say(f"Skipped {skipped.file}: {skipped.reason}")
    say(f"Added {counted(done.added, 'image')}. {name} has {done.images:,}.")
    for notice in done.notices:
        say(notice)
    if not limit and (earlier := collections.named(home, name).subset):
        say(f"It keeps its earlier --limit of {earlier:,}, which --no-limit lifts.")

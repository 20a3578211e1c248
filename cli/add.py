"""`beholder add`"""

from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

from beholder.cli.terminal import AsJson, ignore, open_home, say, say_json
from beholder.core.errors import BeholderError
from beholder.core.names import counted


def add(
    name: Annotated[str, typer.Argument(help="What to call the collection.")],
    folder: Annotated[Path, typer.Argument(help="Its images, which are only read.")],
    model: Annotated[
        list[str] | None,
        typer.Option(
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
    if limit and no_limit:
        raise BeholderError("Give --limit or --no-limit, not both.")
    collection = open_home(ignore).add(
        name,
        folder,
        model=model,
        tags=tags,
        vectors=vectors,
        limit=None if no_limit else limit or "as before",
        ray=ray,
    )
    done = collection.indexed
    assert done
    if as_json:
        say_json(asdict(done))
        return
    for skipped in done.skipped:
        say(f"Skipped {skipped.file}: {skipped.reason}")
    say(f"Added {counted(done.added, 'image')}. {name} has {done.images:,}.")
    for notice in done.notices:
        say(notice)
    if not limit and collection.limit:
        say(f"It keeps its earlier --limit of {collection.limit:,}, which --no-limit lifts.")

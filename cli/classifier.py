"""`beholder classifier` and `beholder predict`"""

import json
from pathlib import Path
from typing import Annotated

import typer

import beholder
from beholder.cli.terminal import (
    CollectionName,
    ConceptName,
    FromGroup,
    User,
    ignore,
    open_home,
    progress,
    say,
    say_aside,
)
from beholder.core.errors import BeholderError
from beholder.core.files import written_whole
from beholder.core.judgment import Judgment
from beholder.core.names import counted
from beholder.core.tables.writing import csv_bytes


def classifier(
    collection: CollectionName,
    concept: ConceptName,
    user: User,
    out: Annotated[Path, typer.Option(help="The .safetensors file to write.")],
    group: FromGroup = False,
) -> None:
    """Save a profile, with its threshold, as a file that labels new images without a home."""
    made = open_home().profile(concept, user, group=group).classifier(collection)
    made.save(out)
    say(f"Wrote {out}. It calls an image relevant from a probability of {made.threshold:g} up.")


def predict(
    file: Annotated[Path, typer.Argument(help="A file from `beholder classifier`.")],
    folder: Annotated[Path, typer.Argument(help="The images, which are only read.")],
    out: Annotated[Path, typer.Option(help="The .csv or .jsonl to write.")],
) -> None:
    """Give every image in a folder a probability and a label. It needs no home."""
    if out.suffix.lower() not in (".csv", ".jsonl") or out.is_dir():
        raise BeholderError(f"Name a .csv or a .jsonl file, not {out}.")
    table = beholder.load(file, on_notice=ignore, on_progress=progress()).predict(folder)
    with written_whole(out) as written:
        if out.suffix.lower() == ".csv":
            written.write(csv_bytes(list(table.columns), table.itertuples(index=False)))
        else:
            written.writelines(f"{json.dumps(row)}\n".encode() for row in table.to_dict("records"))
    skipped = table.attrs["skipped"]
    for name, reason in skipped.items():
        say_aside(f"Skipped {name}: {reason}")
    relevant = (table["label"] == Judgment.RELEVANT).sum()
    unread = f" Skipped {counted(len(skipped), 'file')}." if skipped else ""
    say(f"Wrote {out}. It calls {relevant:,} of {counted(len(table), 'image')} relevant.{unread}")

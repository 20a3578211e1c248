"""Recording which files a collection's folder holds, and what is known about them."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from core.errors import BeholderError
from core.images import folders
from core.progress import Report
from core.workflows import collections
from core.workflows.collections import Collection
from core.workflows.home import reading, writing
from db import collections as queries

ROWS = 1_000
"""Written in one transaction, so that no one's mark waits long for its turn."""


def record_files(collection: Collection, paths: Sequence[str], report: Report) -> None:
    with reading() as db:
        known = queries.stamps(db, collection.id)
    printable = [os.fsencode(path).decode(errors="replace") for path in paths]
    for start in range(0, len(paths), ROWS):
        report("Reading files", start, len(paths))
        rows = (_file_row(collection, p, known.get(p)) for p in printable[start : start + ROWS])
        if changed := [row for row in rows if row]:
            with writing() as db:
                queries.put_files(db, collection.id, changed)
    collections.require_images(collection.folder)  # Its drive may have been unplugged meanwhile.
    with writing() as db:
        queries.change_files(db, collection.id, known.keys() - set(printable), present=False)


def _file_row(collection: Collection, path: str, known: object) -> dict[str, Any] | None:
    """What to store for a file, or None when that is what is stored. Problems are tried again."""
    file = f"{collection.folder}/{path}"
    try:
        stamp = folders.stamp(file)
        if stamp == known:
            return None
        image = folders.image_hash(Path(file))
        return {"path": path, "image": image, "problem": None, **stamp._asdict()}
    except OSError as error:
        problem = "its name is not valid text" if "\ufffd" in path else f"{error.strerror}"
    except BeholderError as error:
        problem = str(error)
    return {"path": path, "image": None, "problem": problem, "size": 0, "modified": 0}

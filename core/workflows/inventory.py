"""Recording which files a collection's folder holds, and what is known about them."""

import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from core.datasets import facts
from core.datasets.tags import packed
from core.errors import BeholderError
from core.images import folders
from core.progress import Report
from core.tables.matching import Files
from core.workflows import collections
from core.workflows.collections import Collection, Skipped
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


def record_facts(
    collection: Collection, everything: Sequence[str], images: Mapping[str, str]
) -> list[Skipped]:
    """Gives the tables that could not be read; the images are of use without them."""
    found, files, unread = facts.folder_facts(images), Files(everything), []
    chosen = [collection.tags_file] if collection.tags_file else []
    for table in dict.fromkeys([*facts.published_tables(collection.folder), *chosen]):
        try:
            facts.add_table(table, files, found)
        except BeholderError as problem:
            unread.append(Skipped(table.name, str(problem)))
    columns = list(dict.fromkeys(tag for fact in found.values() for tag in fact.tags))
    wanted = {
        path: (packed(fact.tags, columns), fact.classes, fact.captions)
        for path, fact in found.items()
        if path in images
    }
    with writing() as db:
        queries.set_tags(db, collection.id, columns)
    with reading() as db:
        stored = {path: tuple(rest) for path, *rest in queries.all_facts(db, collection.id)}
    changed = [path for path in wanted | stored if wanted.get(path) != stored.get(path)]
    for start in range(0, len(changed), ROWS):
        with writing() as db:
            own = {path: wanted.get(path) for path in changed[start : start + ROWS]}
            queries.put_facts(db, collection.id, own)
    return unread

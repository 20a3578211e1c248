"""Recording what tables and folders say about a collection's files."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from core.datasets import facts
from core.datasets.tags import packed
from core.errors import BeholderError
from core.files import written_whole
from core.tables.matching import Files
from core.workflows import collections
from core.workflows.collections import Collection, Skipped
from core.workflows.home import home, reading, writing
from core.workflows.inventory import ROWS
from db import collections as queries


def check(table: Path, files: Files) -> None:
    """Raises if the table cannot serve as these files' tags."""
    facts.add_table(table, files, facts.folder_facts([]))


def keep_upload(collection: Collection, table: Path) -> Path:
    """Copies an uploaded table of tags into the home. Gives the copy."""
    check(table, collections.files(collection))
    kept = home().folder / "uploads" / f"tags-{collection.id}{table.suffix.lower()}"
    with written_whole(kept) as file:
        file.write(table.read_bytes())
    return kept


def record_facts(
    collection: Collection, everything: Sequence[str], images: Mapping[str, str]
) -> list[Skipped]:
    """Gives the tables that could not be read; the images are of use without them."""
    found, files, unread = (
        facts.folder_facts(images),
        Files(everything, collection.folder, images),
        [],
    )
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

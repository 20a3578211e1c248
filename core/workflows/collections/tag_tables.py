"""Recording what tables and folders say about a collection's files."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from itertools import chain
from pathlib import Path

from beholder.core.errors import BeholderError
from beholder.core.files import written_whole
from beholder.core.tables import facts
from beholder.core.tables.facts import Facts
from beholder.core.tables.matching import Files
from beholder.core.tables.tags import packed, unpacked
from beholder.core.workflows.collections import collections
from beholder.core.workflows.collections.collections import Collection
from beholder.core.workflows.collections.inventory import ROWS
from beholder.db import collection_models
from beholder.db import collections as queries


def check(table: Path, files: Files) -> None:
    """Raises if the table cannot serve as these files' tags."""
    facts.read_facts(table, files)


def keep_upload(collection: Collection, table: Path) -> Path:
    """Copies an uploaded table of tags into the home. Gives the copy."""
    check(table, collections.files(collection))
    kept = collection.home.folder / "uploads" / f"tags-{collection.id}{table.suffix.lower()}"
    with written_whole(kept) as file:
        file.write(table.read_bytes())
    return kept


def record_facts(
    collection: Collection, everything: Sequence[str], images: Mapping[str, str]
) -> list[str]:
    """Records the images' tags and captions. Gives what was not used: tables, rows and columns.

    While a table cannot be read, all that was known before is kept.
    """
    files, unused = Files(everything, collection.folder, images), []
    with collection.home.reading() as db:
        old_columns = db.get_one(collection_models.Collection, collection.id).tags
        stored = {row[0]: row[1:] for row in queries.all_facts(db, collection.id)}
    sources, is_complete = [facts.folder_facts(images)], True
    chosen = [collection.tags_file] if collection.tags_file else []
    for table in dict.fromkeys([*facts.published_tables(collection.folder), *chosen]):
        try:
            said, notices = facts.read_facts(table, files)
            sources.append(said)
        except BeholderError as problem:
            is_complete = False
            notices = [f"{problem} Earlier tags are kept." if stored else str(problem)]
        unused += [each if table.name in each else f"{table.name}: {each}" for each in notices]
    found: facts.FactsByFile = defaultdict(Facts)
    if not is_complete:
        for path, (flags, classes, captions) in stored.items():
            found[path] = Facts(unpacked(flags, old_columns), dict(classes), list(captions))
    for source in sources:
        for path, fact in source.items():
            if found.setdefault(path, fact) is not fact:
                found[path].update(fact)
    tags = (tag for fact in found.values() for tag in fact.tags)
    columns = list(dict.fromkeys(chain([] if is_complete else old_columns, tags)))
    wanted = {
        path: (packed(fact.tags, columns), fact.classes, fact.captions)
        for path, fact in found.items()
        if path in images
    }
    if columns != old_columns:
        with collection.home.writing() as db:
            queries.set_tags(db, collection.id, columns)
        stored = {}
    changed = [path for path in wanted | stored if wanted.get(path) != stored.get(path)]
    for start in range(0, len(changed), ROWS):
        with collection.home.writing() as db:
            own = {path: wanted.get(path) for path in changed[start : start + ROWS]}
            queries.put_facts(db, collection.id, own)
    return unused

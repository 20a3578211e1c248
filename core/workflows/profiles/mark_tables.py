"""Taking in a table of marks."""

from dataclasses import dataclass
from pathlib import Path

from beholder.core.tables.marks import read_marks
from beholder.core.workflows.collections import collections
from beholder.core.workflows.home import Home
from beholder.core.workflows.profiles import marking


@dataclass(frozen=True)
class Imported:
    images: int
    changed: int
    contradicted: int
    """Images that the table marks in more than one way. The last row stands."""
    notices: list[str]
    """Of the rows that were left out."""


def import_table(home: Home, collection: str, concept: str, table: Path, user: str) -> Imported:
    """Adds a table's marks, whole or not at all. A mark that already stands is not added again."""
    files = collections.files(own := collections.named(home, collection))
    read, notices = read_marks(table, files, concept=concept, user=user, collection=collection)
    rows = [(files.images[path], judgment) for path, judgment in read]
    wanted = dict(rows)
    contradicted = {image for image, judgment in rows if wanted[image] is not judgment}
    changed = marking.put(home, user, concept, wanted, "table", own.id)
    return Imported(len(wanted), changed, len(contradicted), notices)

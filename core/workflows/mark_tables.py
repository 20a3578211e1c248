"""Taking in a table of marks."""

from dataclasses import dataclass
from pathlib import Path

from core.tables.marks import read_marks
from core.workflows import collections, marking


@dataclass(frozen=True)
class Imported:
    images: int
    changed: int
    contradicted: int
    """Images that the table marks in more than one way. The last row stands."""


def import_table(collection: str, concept: str, table: Path, user: str) -> Imported:
    """Whole or not at all. A mark that already stands is not added again."""
    files = collections.files(collections.named(collection))
    read = read_marks(table, files, concept=concept, user=user)
    rows = [(files.images[path], judgment) for path, judgment in read]
    wanted = dict(rows)
    contradicted = {image for image, judgment in rows if wanted[image] is not judgment}
    return Imported(len(wanted), marking.put(user, concept, wanted, "table"), len(contradicted))

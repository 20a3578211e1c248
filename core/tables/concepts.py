"""A table of known labels: a row `concept`, `file` says that the image is relevant."""

from pathlib import Path

from core import names
from core.errors import BeholderError
from core.tables.matching import Files
from core.tables.reading import FILE, read_table


def read_concepts(path: Path, files: Files) -> tuple[dict[str, set[str]], int]:
    """Each concept's paths, and how many rows name an image that the collection lacks."""
    table = read_table(path, ("concept", "query"), FILE)
    spelling: dict[str, str] = {}
    relevant: dict[str, set[str]] = {}
    absent = 0
    for line, cells in table.lines:
        try:
            concept, written = (cells[column] for column in table.columns)
            concept = spelling.setdefault(names.key(concept), names.tidy(concept, "concept"))
            found = files.find(written)
        except BeholderError as problem:
            raise table.fault(line, problem) from None
        if found:
            relevant.setdefault(concept, set()).add(found)
        absent += not found
    if not relevant:
        raise BeholderError(f"{path.name} names none of the collection's images.")
    return relevant, absent

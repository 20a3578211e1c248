"""CSV that spreadsheets open as it was meant."""

import csv
import io
from collections.abc import Iterable, Sequence

FILE_HEADINGS = ("file", "path")


def csv_bytes(headings: Sequence[str], rows: Iterable[Iterable[object]]) -> bytes:
    """A table in which no text can be run as a formula, and files keep their paths."""
    text = io.StringIO()
    writer = csv.writer(text)
    writer.writerow(headings)
    guards = dict.fromkeys((at for at, name in enumerate(headings) if name in FILE_HEADINGS), "./")
    writer.writerows(
        [_inert(cell, guards.get(at, "'")) for at, cell in enumerate(row)] for row in rows
    )
    return text.getvalue().encode()


def _inert(cell: object, guard: str) -> object:
    """The cell, with `guard` in front if a spreadsheet would take it for a formula."""
    is_formula = isinstance(cell, str) and cell.lstrip().startswith(("=", "+", "-", "@"))
    return f"{guard}{cell}" if is_formula else cell

"""The one reader of users' tables, as spreadsheets and people save them."""

import csv
import io
import itertools
import math
import re
import unicodedata
import zipfile
import zlib
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, TypeAlias

import chardet

from beholder.core import limits, names
from beholder.core.errors import BeholderError

# A column's accepted headings, the usual one first.
Headings: TypeAlias = Sequence[str]
Line: TypeAlias = tuple[int, list[str]]

FILE: Headings = (
    *("file", "path", "file name", "filename", "file path", "filepath"),
    *("image", "image path", "image id", "name"),
)
ENCODINGS = (
    *("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be"),
    *("cp1252", "cp1251", "cp932", "gb18030"),
)
TELLING = re.compile(rb"(?:[ -~]\0){8}|[A-Za-z]{0,8}+[\x80-\xff][\x40-\xff]*")
"""The words beyond ASCII, and ASCII in UTF-16. A table's names and numbers would drown them out."""
HEADER_WITHIN = 50
LISTED = 5
SEPARATORS = ",;\t|"
MISSING = {"", "n/a", "nan", "null", "#n/a", "#div/0!", "#value!", "#ref!", "#name?", "#num!"}
"""How programs write that a cell has no value."""
TRUTHS = {
    **dict.fromkeys(["1", "+1", "yes", "y", "true"], True),
    **dict.fromkeys(["0", "-1", "−1", "no", "n", "false"], False),
}


class NoHeaderError(BeholderError):
    """The table lacks a row that names the columns that were asked for."""


@dataclass(frozen=True)
class Table:
    path: Path
    headings: list[str]
    columns: list[int]
    """Where the columns that were asked for are."""
    lines: list[Line]
    """The rows that are not blank, each with its line number and a cell for every heading."""
    short: list[int] = field(default_factory=list)
    """The lines that ended before their last column."""

    @property
    def name(self) -> str:
        return self.path.name

    def column(self, headings: Headings) -> int | None:
        """Where a column is that the table need not have."""
        keys = _keys(self.headings)
        return next((keys.index(name) for name in headings if name in keys), None)

    def fault(self, line: int, problem: object) -> BeholderError:
        return BeholderError(f"{self.name}, line {line}: {problem}")


def counted_rows(lines: Sequence[int], what: str, unit: str = "line") -> str:
    """Counts rows and names the first few, as in "2 rows without a mark (lines 4, 9)"."""
    listed = ", ".join(map(str, lines[:LISTED])) + ", …" * (len(lines) > LISTED)
    return f"{names.counted(len(lines), 'row')} {what} ({unit}{'s' * (len(lines) > 1)} {listed})"


def left_out(lines: Mapping[str, Sequence[int]]) -> list[str]:
    """A sentence for each reason that some lines were not used for."""
    return [f"Left out {counted_rows(own, why)}." for why, own in lines.items() if own]


def read_table(path: Path, *required: Headings) -> Table:
    """The table under the first row that has all the `required` columns."""
    headed = (
        (headings, columns, lines)
        for lines in _readings(path)
        for headings, columns in itertools.islice(_headers(lines, required, path), 1)
    )
    if first := next(headed, None):
        if _is_workbook(path) and next(headed, None):
            raise BeholderError(f"{path.name} has such a table on two sheets. Keep it to one.")
        return _table(path, *first)
    wanted = " and ".join(f"`{headings[0]}`" for headings in required)
    raise NoHeaderError(f"{path.name} has no header row with {wanted}.")


def read_rows(path: Path) -> Table:
    """A table without a header, split the way that gives its first rows the most cells."""
    starts = [(list(itertools.islice(lines, HEADER_WITHIN)), lines) for lines in _readings(path)]
    if _is_workbook(path) and sum(any(any(c) for _, c in first) for first, _ in starts) > 1:
        raise BeholderError(f"{path.name} has no header, and rows on two sheets. Keep it to one.")
    first, rest = max(starts, key=lambda start: sum(len(cells) for _, cells in start[0]))
    width = max((len(cells) for _, cells in first), default=0)
    table = _table(path, [""] * width, [], itertools.chain(first, rest))
    while table.lines and sum(map(bool, table.lines[0][1])) < 2:  # A title.
        del table.lines[0]
    if not table.lines:
        raise BeholderError(f"{path.name} has no row with two or more columns.")
    return table


def read_text(path: Path) -> str:
    """A file's text, in whichever of the `ENCODINGS` it was saved."""
    content = _bytes(path)
    telling = b" ".join(dict.fromkeys(TELLING.findall(content)))
    found = chardet.detect(telling, include_encodings=ENCODINGS)
    try:
        return content.decode(found["encoding"] or "").removeprefix("\ufeff")
    except (LookupError, UnicodeDecodeError):
        advice = "Save it as CSV in UTF-8, or as .xlsx."
        raise BeholderError(f"{path.name} is not text. {advice}") from None


def truth(cell: str) -> bool | None:
    return TRUTHS.get(
        re.sub(r"(?<=\d)([.,]0+)?(e\+00)?$", "", unicodedata.normalize("NFKC", cell).lower())
    )


def number(cell: str) -> float | None:
    """With a decimal point or comma."""
    try:
        value = float(cell.replace(",", ".").replace("−", "-"))
    except ValueError:
        return None
    return value if math.isfinite(value) else None


def _bytes(path: Path) -> bytes:
    try:
        with path.open("rb") as file:
            content = file.read(limits.TABLE_BYTES + 1)
    except OSError as error:
        raise BeholderError(f"{path} cannot be read: {error.strerror}.") from error
    if len(content) > limits.TABLE_BYTES:
        raise BeholderError(f"{path.name} is larger than {limits.TABLE_BYTES // 10**6} MB.")
    return content


def _is_workbook(path: Path) -> bool:
    return path.suffix.lower() in (".xlsx", ".xlsm")


def _readings(path: Path) -> Iterator[Iterator[Line]]:
    """Each sheet of a workbook, or a text split at each separator in turn."""
    if _is_workbook(path):
        yield from _sheets(path)
        return
    if path.suffix.lower() in (".xls", ".ods", ".numbers"):
        raise BeholderError(f"Save {path.name} as .xlsx or CSV first.")
    text = read_text(path)
    _require_small(path.name, max(map(text.count, "\r\n")), max(map(text.count, SEPARATORS)))
    for separator in SEPARATORS:
        yield _split(path.name, text, separator)


def _split(name: str, text: str, separator: str) -> Iterator[Line]:
    source = io.StringIO(text, newline="")
    rows = csv.reader(source, delimiter=separator, skipinitialspace=True)
    line, start = 1, 0
    try:
        for row in rows:
            if rows.line_num > line:
                _require_closed_quotes(text[start : source.tell()])
            yield line, _cells(row)
            line, start = rows.line_num + 1, source.tell()
    except csv.Error as error:
        problem = "a cell runs on into the lines below, or is too long. Close its quote"
        raise BeholderError(f"{name}, line {line}: {problem}.") from error


def _require_closed_quotes(row: str) -> None:
    """Raises csv.Error for a row that has several lines only since a quote was left open."""
    with_commas = io.StringIO(re.sub(f" *[{SEPARATORS}]| +(?=[\r\n])", ",", row), newline="")
    list(csv.reader(with_commas, skipinitialspace=True, strict=True))


def _sheets(path: Path) -> Iterator[Iterator[Line]]:
    import openpyxl

    def rows(sheet: Any) -> Iterator[Line]:
        sheet.reset_dimensions()  # Programs state them wrongly, which would cut or pad the rows.
        with _as_workbook(path):
            yield from enumerate(map(_cells, sheet.iter_rows(values_only=True)), 1)

    content = io.BytesIO(_bytes(path))
    with _as_workbook(path):
        if sum(part.file_size for part in zipfile.ZipFile(content).infolist()) > limits.TABLE_BYTES:
            raise BeholderError(f"{path.name} unpacks to over {limits.TABLE_BYTES // 10**6} MB.")
        book = openpyxl.load_workbook(content, read_only=True, data_only=True)
    yield from map(rows, book.worksheets)


@contextmanager
def _as_workbook(path: Path) -> Iterator[None]:
    try:
        yield
    except (LookupError, OSError, SyntaxError, ValueError, zipfile.BadZipFile, zlib.error) as error:
        raise BeholderError(f"{path.name} cannot be read as an Excel workbook.") from error


def _cells(row: Iterable[object]) -> list[str]:
    return ["" if cell is None else str(cell).strip().strip("\0") for cell in row]


def _keys(row: list[str]) -> list[str]:
    return [names.key(cell.replace("_", " ")) for cell in row]


def _headers(
    lines: Iterator[Line], required: Sequence[Headings], path: Path
) -> Iterator[tuple[list[str], list[int]]]:
    for _, headings in itertools.islice(lines, HEADER_WITHIN):
        if columns := _locate(headings, required, path):
            yield headings, columns


def _locate(row: list[str], required: Sequence[Headings], path: Path) -> list[int] | None:
    keys = _keys(row)
    found = [next((name for name in headings if name in keys), "") for headings in required]
    if not all(found) or sum(map(bool, keys)) < 2:
        return None
    if twice := [name for name in found if keys.count(name) > 1]:
        raise BeholderError(f"{path.name} has two columns named `{twice[0]}`.")
    return [keys.index(name) for name in found]


def _table(path: Path, headings: list[str], columns: list[int], lines: Iterator[Line]) -> Table:
    table = Table(path, headings, columns, [])
    width, size, is_text = len(headings), 0, not _is_workbook(path)
    for number, cells in lines:
        size += max(len(cells), width * any(cells))
        _require_small(table.name, number, size)
        if not any(cells) or cells == headings:
            continue
        if is_text and any(cells[width:]):
            problem = f"it has {len(cells)} cells for {width} columns"
            raise table.fault(
                number, f"{problem}. Put quotes around a cell that holds a separator."
            )
        if is_text and len(cells) < width and any(headings[len(cells) :]):
            table.short.append(number)
        table.lines.append((number, cells + [""] * (width - len(cells))))
    return table


def _require_small(name: str, rows: int, cells: int) -> None:
    if rows > limits.TABLE_ROWS or cells > limits.TABLE_CELLS:
        most = f"{limits.TABLE_ROWS:,} rows or {limits.TABLE_CELLS:,} cells"
        raise BeholderError(f"{name} has more than {most}.")

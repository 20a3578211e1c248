"""A table of marks: columns `file` and `mark`."""

import unicodedata
from collections import defaultdict
from pathlib import Path

from beholder.core import names
from beholder.core.errors import BeholderError
from beholder.core.judgment import Judgment
from beholder.core.tables.matching import Files, hash_column
from beholder.core.tables.reading import FILE, Line, Table, left_out, read_table, truth

MARK = ("mark", "label", "relevant", "judgment", "judgement", "relevance", "choice")
SPELLINGS = {
    **{judgment.value: judgment for judgment in Judgment},
    "✓": Judgment.RELEVANT,
    **dict.fromkeys(["not relevant", "✕"], Judgment.IRRELEVANT),
    **dict.fromkeys(["?", "maybe", "not sure"], Judgment.UNSURE),
}


def read_marks(
    path: Path, files: Files, **whose: str
) -> tuple[list[tuple[str, Judgment]], list[str]]:
    """(path in the collection, judgment) for each row with a mark, and notices of the other rows.

    `whose` gives the user, the concept and the collection, for a table that holds several.
    """
    table = read_table(path, FILE, MARK)
    mark, hashes = table.columns[1], hash_column(table)
    if hashes is not None:  # A mark is on an image, whichever collection it was made in.
        whose.pop("collection", None)
    lines, unused = marked_lines(table, mark, whose)
    written, matches = files.of_rows(table, lines)
    marks = []
    for (line, cells), name in zip(lines, written, strict=True):
        try:
            if hashes is not None and name == cells[hashes] and not matches.find(name):
                unused["about other images"].append(line)
            else:
                marks.append((matches.require(name), judgment(cells[mark])))
        except BeholderError as problem:
            raise table.fault(line, problem) from None
    if not marks:
        raise BeholderError(" ".join([f"{path.name} has no marks to import.", *left_out(unused)]))
    return marks, left_out(unused)


def marked_lines(
    table: Table, mark: int, whose: dict[str, str]
) -> tuple[list[Line], defaultdict[str, list[int]]]:
    """The rows that hold one of the wanted marks, and the others' lines by reason.

    Beholder's own exports also hold predictions, marks that were changed, and other people's.
    """
    source, stands = table.column(["source"]), table.column(["stands"])
    wanted = {
        heading: (at, names.key(name))
        for heading, name in whose.items()
        if (at := table.column([heading])) is not None
        and len({_owner(cells[at]) for _, cells in table.lines} - {""}) > 1
    }

    def reason(line: int, cells: list[str]) -> str | None:
        for heading, (at, key) in wanted.items():
            if _owner(cells[at]) != key:
                return f"of another {heading} than {whose[heading]}"
        if source is not None and cells[source].lower() == "prediction":
            return "with a prediction"
        if stands is not None and cells[stands] and not truth(cells[stands]):
            if truth(cells[stands]) is None:
                raise table.fault(line, f'"{cells[stands]}" under stands is neither yes nor no.')
            return "with a mark that no longer stands"
        return None if cells[mark] else "without a mark"

    lines, unused = [], defaultdict(list)
    for line, cells in table.lines:
        if why := reason(line, cells):
            unused[why].append(line)
        else:
            lines.append((line, cells))
    return lines, unused


def judgment(cell: str) -> Judgment:
    """The mark that a cell spells."""
    if (relevant := truth(cell)) is not None:
        return Judgment.RELEVANT if relevant else Judgment.IRRELEVANT
    if (key := names.key(unicodedata.normalize("NFKC", cell))) not in SPELLINGS:
        problem = "could be a tick or a cross" if key == "x" else "is not a mark"
        raise BeholderError(f'"{key}" {problem}. Use relevant, irrelevant or unsure.')
    return SPELLINGS[key]


def _owner(cell: str) -> str:
    return names.key(cell.removeprefix("'"))

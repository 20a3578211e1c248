"""A table of marks: columns `file` and `mark`."""

from itertools import compress
from pathlib import Path

from core import names
from core.errors import BeholderError
from core.judgment import Judgment
from core.tables.matching import Files
from core.tables.reading import FILE, Line, Table, read_table, truth

MARK = ("mark", "label", "relevant", "judgment", "judgement", "relevance")
SPELLINGS = {
    **{judgment.value: judgment for judgment in Judgment},
    "not relevant": Judgment.IRRELEVANT,
    **dict.fromkeys(["?", "maybe", "not sure"], Judgment.UNSURE),
}


def read_marks(path: Path, files: Files, **whose: str) -> list[tuple[str, Judgment]]:
    """(path in the collection, judgment) for each row that has a mark.

    `whose` gives the user and the concept, for a table that holds several.
    """
    table = read_table(path, FILE, MARK)
    file, mark = table.columns
    marks = []
    for line, cells in _own_lines(table, whose):
        try:
            if cells[mark]:
                marks.append((files.require(cells[file]), _judgment(cells[mark])))
        except BeholderError as problem:
            raise table.fault(line, problem) from None
    if not marks:
        raise BeholderError(f"{path.name} has no marks under its header.")
    return marks


def _own_lines(table: Table, whose: dict[str, str]) -> list[Line]:
    """Beholder's own exports also hold predictions, marks that were changed, and other people's."""
    lines = table.lines
    for heading, other in {"source": "prediction", "stands": "false"}.items():
        if (at := table.column([heading])) is not None:
            lines = [line for line in lines if line[1][at].lower() != other]
    for heading, wanted in whose.items():
        if (at := table.column([heading])) is not None:
            keys = [names.key(cells[at].removeprefix("'")) for _, cells in lines]
            if len(found := set(keys) - {""}) > 1:
                if names.key(wanted) not in found:
                    raise BeholderError(f"{table.name} has several {heading}s, but not {wanted}.")
                lines = list(compress(lines, (key == names.key(wanted) for key in keys)))
    return lines


def _judgment(cell: str) -> Judgment:
    if (relevant := truth(cell)) is not None:
        return Judgment.RELEVANT if relevant else Judgment.IRRELEVANT
    if names.key(cell) not in SPELLINGS:
        raise BeholderError(
            f'"{names.key(cell)}" is not a mark. Use relevant, irrelevant or unsure.'
        )
    return SPELLINGS[names.key(cell)]

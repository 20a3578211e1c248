"""A table of marks: columns `file` and `mark`."""

from pathlib import Path

from core import names
from core.errors import BeholderError
from core.judgment import Judgment
from core.tables.matching import Files
from core.tables.reading import FILE, read_table, truth

MARK = ("mark", "label", "relevant", "judgment", "judgement", "relevance")
SPELLINGS = {
    **{judgment.value: judgment for judgment in Judgment},
    "not relevant": Judgment.IRRELEVANT,
    **dict.fromkeys(["?", "maybe", "not sure"], Judgment.UNSURE),
}


def read_marks(path: Path, files: Files) -> list[tuple[str, Judgment]]:
    """(path in the collection, judgment) for each row that has a mark."""
    table = read_table(path, FILE, MARK)
    file, mark = table.columns
    marks = []
    for line, cells in table.lines:
        try:
            if cells[mark]:
                marks.append((files.require(cells[file]), _judgment(cells[mark])))
        except BeholderError as problem:
            raise table.fault(line, problem) from None
    if not marks:
        raise BeholderError(f"{path.name} has no marks under its header.")
    return marks


def _judgment(cell: str) -> Judgment:
    if (relevant := truth(cell)) is not None:
        return Judgment.RELEVANT if relevant else Judgment.IRRELEVANT
    if names.key(cell) not in SPELLINGS:
        raise BeholderError(
            f'"{names.key(cell)}" is not a mark. Use relevant, irrelevant or unsure.'
        )
    return SPELLINGS[names.key(cell)]

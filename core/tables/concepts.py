"""A table of known labels: a row `concept`, `file` says that the image is relevant."""

from collections import defaultdict
from pathlib import Path

from beholder.core import names
from beholder.core.errors import BeholderError
from beholder.core.judgment import Judgment
from beholder.core.tables.marks import MARK, judgment, marked_lines
from beholder.core.tables.matching import Files
from beholder.core.tables.reading import FILE, left_out, read_table


def read_concepts(path: Path, files: Files) -> tuple[dict[str, set[str]], list[str]]:
    """Each concept's relevant paths, and notices of the rows that were left out.

    If the table has a column of marks, an image's last mark says whether it is relevant.
    """
    table = read_table(path, FILE, ("concept", "query"))
    mark = table.column([*MARK, "is relevant", "rating"])
    lines, unused = table.lines, defaultdict[str, list[int]](list)
    if mark is not None:
        lines, unused = marked_lines(table, mark, {})
    written, matches = files.of_rows(table, lines)
    spelling: dict[str, str] = {}
    relevant: dict[str, set[str]] = defaultdict(set)
    for (line, cells), name in zip(lines, written, strict=True):
        try:
            concept = names.tidy(cells[table.columns[1]], "concept")
            concept = spelling.setdefault(names.key(concept), concept)
            if (found := matches.find(name)) is None:
                unused["about other images"].append(line)
            elif mark is None or judgment(cells[mark]) is Judgment.RELEVANT:
                relevant[concept].add(found)
            else:
                relevant[concept].discard(found)
        except BeholderError as problem:
            raise table.fault(line, problem) from None
    if not any(relevant.values()):
        why = matches.why_not(written[0]) if written and not relevant else ""
        message = f"{path.name} names none of the collection's images as relevant. {why}"
        raise BeholderError(message.strip())
    return dict(relevant), left_out(unused)

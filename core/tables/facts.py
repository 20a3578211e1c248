"""Tags and captions, from a table or from the files that data sets are published with."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import TypeAlias

from beholder.core import names
from beholder.core.errors import BeholderError
from beholder.core.tables.matching import Files, hash_column, numbered_file
from beholder.core.tables.reading import (
    FILE,
    MISSING,
    NoHeaderError,
    Table,
    counted_rows,
    left_out,
    number,
    read_table,
    read_text,
    truth,
)
from beholder.core.tables.tags import CLASS

# In order of preference where two say the same.
PUBLISHED = (
    ("list_attr_celeba.txt", "list_attr_celeba.csv"),
    ("Flickr8k.token.txt", "captions.txt"),
    ("lfw_attributes.txt",),
    ("tags.csv",),
)
CAPTION = ("caption", "captions", "comment", "description", "text")
LISTS = ("tags", "labels", "keywords")
"""Columns with several values in a cell."""
UNKNOWN = {*MISSING, "?", "-", "na", "unknown"}
_NUMBER = re.compile(r"[-+−]?[\d.,．]+([eE][-+]?\d+)?")
_WHOLE_NUMBER = re.compile(r"-?\d+([.,]0+)?")
_TOKEN = re.compile(r"([^#]+)#\d+(?:\s+(.*))?")
_IMAGE_FOLDER = re.compile(r"images|img|img_.*celeba.*|flicke?r8k_dataset|lfw.*", re.IGNORECASE)


@dataclass
class Facts:
    tags: dict[str, bool] = field(default_factory=dict)
    """A tag that is missing is unknown."""
    classes: dict[str, list[str]] = field(default_factory=dict)
    """Values by column, as {"breed": ["pug"]}."""
    captions: list[str] = field(default_factory=list)

    def update(self, other: "Facts") -> None:
        """Adds what `other` says, which stands where the two differ."""
        self.tags |= other.tags
        self.classes |= other.classes
        self.captions += [each for each in other.captions if each not in self.captions]


FactsByFile: TypeAlias = defaultdict[str, Facts]
Cell: TypeAlias = tuple[int, str, str]
"""Its line, its file and its text."""


def published_tables(folder: Path) -> Iterator[Path]:
    """Finds data sets' tables: in the folder, in a folder of their own, or above the images."""
    places = [folder, *sorted(path for path in folder.iterdir() if path.is_dir())[:20]]
    while _IMAGE_FOLDER.fullmatch(folder.name):
        folder = folder.parent
        places += [folder, folder / "Anno", folder / "Flickr8k_text"]
    for alternatives in PUBLISHED:
        found = ([p / name for p in places if (p / name).is_file()] for name in alternatives)
        yield from next(filter(None, found), ())


def folder_facts(paths: Iterable[str]) -> FactsByFile:
    """Each image's folder as a tag, where folders tell images apart, as Stanford Dogs' breeds."""
    facts: FactsByFile = defaultdict(Facts)
    folders = {path: path.split("/")[-2] for path in paths if "/" in path}
    if len(classes := {folder: class_name(folder) for folder in set(folders.values())}) > 1:
        for path, folder in folders.items():
            facts[path].classes["folder"] = [classes[folder]]
    return facts


def class_name(written: str) -> str:
    """Without ImageNet's number in front, and with spaces."""
    return re.sub(r"^n\d{8}-", "", written).replace("_", " ")


def read_facts(path: Path, files: Files) -> tuple[FactsByFile, list[str]]:
    """What a table says about the files, and notices of the rows and columns that were not used.

    Rows about other images are no fault, since a collection may be part of a data set.
    """
    table = _table(path)
    written, matches = files.of_rows(table, table.lines)
    rows, absent = [], []
    for (line, cells), name in zip(table.lines, written, strict=True):
        try:
            if found := matches.find(name):
                rows.append((line, found, cells))
            else:
                absent.append(line)
        except BeholderError as problem:
            raise table.fault(line, problem) from None
    if not rows:
        why = matches.why_not(written[0]) if written else ""
        raise BeholderError(f"{path.name} names none of the collection's images. {why}".strip())
    notices = left_out({"about other images": absent})
    if table.short:
        notices.append(
            f"Took the last cells as unknown in {counted_rows(table.short, 'cut short')}."
        )
    facts: FactsByFile = defaultdict(Facts)
    naming = (table.columns[0], hash_column(table))
    for column, heading in enumerate(table.headings):
        if column not in naming:
            filled = [
                (line, found, cells[column])
                for line, found, cells in rows
                if cells[column].lower() not in UNKNOWN
            ]
            if heading:
                notices += _add_column(table, heading, filled, facts)
            elif filled:
                notices.append(f"Left out column {column + 1}, which has no heading.")
    return facts, notices


def _add_column(table: Table, heading: str, cells: list[Cell], facts: FactsByFile) -> list[str]:
    """Adds a column as captions, as a tag, or as a tag for each value. Gives its notices."""
    key = names.key(heading)
    truths = {cell: truth(cell) for cell in {cell for _, _, cell in cells}}
    if True not in truths.values():  # Beside another way to say yes, a cross may mean no.
        truths |= {"x": True, "X": True}
    odd = [(line, cell) for line, _, cell in cells if truths[cell] is None]
    if key in CAPTION:
        for _, path, cell in cells:
            facts[path].captions.append(cell)
    elif not odd:
        return _add_tag(heading, [(n, path, bool(truths[cell])) for n, path, cell in cells], facts)
    elif key in CLASS and all(_WHOLE_NUMBER.fullmatch(cell) for cell in {c for _, c in odd}):
        _add_classes(heading, [(n, path, re.split("[.,]", c)[0]) for n, path, c in cells], facts)
    elif key in LISTS:
        _add_classes(heading, [(n, path, v) for n, path, c in cells for v in _listed(c)], facts)
    elif sum(bool(_NUMBER.fullmatch(cell)) for _, cell in odd) > len(odd) / 2:
        return [f"Left out the column {heading}, since numbers are not tags."]
    elif len(odd) <= len(cells) / 2 or {cell.lower() for _, cell in odd} == {"x"}:
        raise table.fault(odd[0][0], f'"{odd[0][1]}" under {heading} is neither yes nor no.')
    else:
        _add_classes(heading, cells, facts)
    return []


def _add_tag(tag: str, cells: list[tuple[int, str, bool]], facts: FactsByFile) -> list[str]:
    overruling = []
    for line, path, holds in cells:
        if facts[path].tags.setdefault(tag, holds) != holds:
            facts[path].tags[tag] = holds
            overruling.append(line)
    what = f"overruled an earlier cell under {tag}"
    return [f"{counted_rows(overruling, what)}."] if overruling else []


def _add_classes(heading: str, cells: list[Cell], facts: FactsByFile) -> None:
    spelling: dict[str, str] = {}
    for _, path, cell in cells:
        own = facts[path].classes.setdefault(heading, [])
        if (value := spelling.setdefault(names.key(cell), cell)) not in own:
            own.append(value)


def _listed(cell: str) -> list[str]:
    """The values in a cell such as `dog, beach` or `['dog', 'beach']`."""
    values = re.split("[,;]", cell.removeprefix("[").removesuffix("]"))
    return list(filter(None, (value.strip(" '\"") for value in values)))


def _table(path: Path) -> Table:
    if path.suffix.lower() == ".txt":
        lines = [
            (n, line) for n, line in enumerate(read_text(path).splitlines(), 1) if line.strip()
        ]
        if len(lines) > 2 and lines[0][1].strip().isdigit():
            return _celeba(path, lines[1:])
        if lines and _TOKEN.fullmatch(lines[0][1]):
            return _flickr8k(path, lines)
    try:
        return read_table(path, FILE)
    except NoHeaderError:
        with suppress(NoHeaderError):
            return _lfw(read_table(path, ["person"], ["imagenum"]))
        raise


def _flickr8k(path: Path, lines: list[tuple[int, str]]) -> Table:
    """A line has a file, the caption's number after #, and the caption."""
    table = Table(path, ["file", "caption"], [0], [])
    for line, text in lines:
        if not (token := _TOKEN.fullmatch(text)):
            raise table.fault(line, "expected a file, # with a number, and a caption.")
        table.lines.append((line, [token[1].strip(), token[2] or ""]))
    return table


def _celeba(path: Path, lines: list[tuple[int, str]]) -> Table:
    """The header has no word for the file's column."""
    table = Table(path, ["file", *lines[0][1].split()], [0], [(n, x.split()) for n, x in lines[1:]])
    for line, cells in table.lines:
        if len(cells) != len(table.headings):
            raise table.fault(line, f"expected a file and {len(table.headings) - 1} values.")
    return table


def _lfw(table: Table) -> Table:
    """A person and a number name the file, and a score above zero is a yes."""
    shift = int(table.headings[0] == "#")  # In the header alone.
    person, count = (column - shift for column in table.columns)
    tags = {at: tag for at, tag in enumerate(table.headings[shift:]) if at not in (person, count)}

    def sign(cell: str) -> str:
        return cell if (score := number(cell)) is None else "01"[score > 0]

    lines = [
        (line, [numbered_file(cells[person], cells[count]), *(sign(cells[at]) for at in tags)])
        for line, cells in table.lines
    ]
    return Table(table.path, ["file", *tags.values()], [0], lines)

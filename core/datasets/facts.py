"""Tags and captions, from a table or from the files that data sets are published with."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import TypeAlias

from core import names
from core.errors import BeholderError
from core.tables.matching import Files, numbered_file
from core.tables.reading import FILE, NoHeaderError, Table, number, read_table, read_text, truth

# In order of preference where two say the same.
PUBLISHED = (
    ("list_attr_celeba.txt", "list_attr_celeba.csv"),
    ("Flickr8k.token.txt", "captions.txt"),
    ("lfw_attributes.txt",),
    ("tags.csv",),
)
CAPTION = ("caption", "captions", "comment", "description")
UNKNOWN = ("", "?", "-", "na", "n/a", "nan", "null", "unknown")
SPREADSHEET_ERRORS = ("#n/a", "#div/0!", "#value!", "#ref!", "#name?", "#num!")
_NUMBER = re.compile(r"[-+−]?[\d.,．]+([eE][-+]?\d+)?")


@dataclass
class Facts:
    tags: dict[str, bool] = field(default_factory=dict)
    """A tag that is missing is unknown."""
    classes: dict[str, list[str]] = field(default_factory=dict)
    """Values by column, as {"breed": ["pug"]}."""
    captions: list[str] = field(default_factory=list)


FactsByFile: TypeAlias = defaultdict[str, Facts]


def published_tables(folder: Path) -> Iterator[Path]:
    """Data sets keep them in the folder, in a folder of their own, or beside the images' folder."""
    places = [folder, *sorted(path for path in folder.iterdir() if path.is_dir())[:20]]
    if re.fullmatch(r"images|img_.*celeba.*|flicke?r8k_dataset|lfw.*", folder.name, re.IGNORECASE):
        places += [folder.parent, folder.parent / "Anno", folder.parent / "Flickr8k_text"]
    for alternatives in PUBLISHED:
        found = [place / name for name in alternatives for place in places]
        yield from [path for path in found if path.is_file()][:1]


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


def add_table(path: Path, files: Files, facts: FactsByFile) -> None:
    """Rows about other images are passed over: a collection may be part of a data set."""
    table = _table(path)
    file, rows = table.columns[0], []
    for line, cells in table.lines:
        try:
            if found := files.find(cells[file]):
                rows.append((line, found, cells))
        except BeholderError as problem:
            raise table.fault(line, problem) from None
    if not rows:
        raise BeholderError(f"{path.name} names none of the collection's images.")
    for column, heading in enumerate(table.headings):
        if heading and column != file:
            filled = [
                (line, found, cells[column])
                for line, found, cells in rows
                if cells[column].lower() not in UNKNOWN + SPREADSHEET_ERRORS
            ]
            _add_column(table, heading, filled, facts)


def _add_column(
    table: Table, heading: str, cells: list[tuple[int, str, str]], facts: FactsByFile
) -> None:
    truths = {cell: truth(cell) for cell in {cell for _, _, cell in cells}}
    odd = [(line, cell) for line, _, cell in cells if truths[cell] is None]
    if names.key(heading) in CAPTION:
        for _, path, cell in cells:
            facts[path].captions.append(cell)
    elif not odd:
        for _, path, cell in cells:
            facts[path].tags[heading] = bool(truths[cell])
    elif sum(bool(_NUMBER.fullmatch(cell)) for _, cell in odd) > len(odd) / 2:
        return  # A measurement, which is no tag.
    elif len(odd) <= len(cells) / 2:
        raise table.fault(odd[0][0], f'"{odd[0][1]}" under {heading} is neither yes nor no.')
    else:
        spelling: dict[str, str] = {}
        for _, path, cell in cells:
            own = facts[path].classes.setdefault(heading, [])
            if (value := spelling.setdefault(names.key(cell), cell)) not in own:
                own.append(value)


def _table(path: Path) -> Table:
    if path.suffix.lower() == ".txt":
        lines = [
            (n, line) for n, line in enumerate(read_text(path).splitlines(), 1) if line.strip()
        ]
        if len(lines) > 2 and lines[0][1].strip().isdigit():
            return _celeba(path.name, lines[1:])
        if lines and _TOKEN.fullmatch(lines[0][1]):
            tokens = [(n, list(m.groups())) for n, line in lines if (m := _TOKEN.fullmatch(line))]
            return Table(path.name, ["file", "caption"], [0], tokens)
    try:
        return read_table(path, FILE)
    except NoHeaderError:
        with suppress(NoHeaderError):
            return _lfw(read_table(path, ["person"], ["imagenum"]))
        raise


_TOKEN = re.compile(r"([^#]+)#\d+\s+(.*)")
"""A line of Flickr8k.token.txt."""


def _celeba(name: str, lines: list[tuple[int, str]]) -> Table:
    """The header has no word for the file's column."""
    table = Table(name, ["file", *lines[0][1].split()], [0], [(n, x.split()) for n, x in lines[1:]])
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
    return Table(table.name, ["file", *tags.values()], [0], lines)

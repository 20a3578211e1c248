"""A table of a model's results: for single images, or for pairs."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from enum import StrEnum
from pathlib import Path

from beholder.core.errors import BeholderError
from beholder.core.tables.matching import Files, Matches, numbered_file
from beholder.core.tables.reading import (
    FILE,
    MISSING,
    NoHeaderError,
    Table,
    read_rows,
    read_table,
    truth,
)


class Role(StrEnum):
    """What a column holds. With a number beside it, an image is a person's name, as in LFW."""

    IMAGE = "image"
    NUMBER = "number"
    OTHER_IMAGE = "other-image"
    OTHER_NUMBER = "other-number"
    LABEL = "label"
    PREDICTION = "prediction"
    CORRECT = "correct"
    IGNORED = "skip"


def _nth(digit: str, letter: str, *words: str) -> list[str]:
    return [f"{word}{end}" for word in words for end in (digit, f" {digit}", f" {letter}")]


_IMAGES, _NUMBERS = ("image", "img", "file", "path", "name", "person"), ("number", "imagenum")
HEADINGS = {
    Role.IMAGE: [*_nth("1", "a", *_IMAGES), "image", *FILE, "img", "person"],
    Role.NUMBER: [*_nth("1", "a", *_NUMBERS), *_NUMBERS],
    Role.OTHER_IMAGE: [*_nth("2", "b", *_IMAGES), "other image", "other name"],
    Role.OTHER_NUMBER: [*_nth("2", "b", *_NUMBERS), "other number"],
    Role.LABEL: [
        *("true label", "truth", "ground truth", "y true", "actual", "target", "true"),
        *("label", "same", "class"),
    ],
    Role.PREDICTION: ["prediction", "predicted", "predicted label", "pred", "y pred", "output"],
    Role.CORRECT: ["correct", "is correct"],
}
SAME = {"same": "yes", "different": "no", "match": "yes", "mismatch": "no"}


@dataclass(frozen=True)
class Row:
    line: int
    files: tuple[str, ...]
    label: str | None
    prediction: str | None
    correct: bool | None
    """Where the table says so."""


@dataclass(frozen=True)
class Result:
    files: tuple[str, ...]
    """One, or a pair."""
    label: str | None
    prediction: str | None
    correct: bool


@dataclass(frozen=True)
class Unmatched:
    line: int
    reason: str


def layout(path: Path) -> tuple[Table, list[Role] | None]:
    """The table and, if it has a header that names them, its columns' roles."""
    with suppress(NoHeaderError):
        answer = HEADINGS[Role.PREDICTION] + HEADINGS[Role.CORRECT]
        table = read_table(path, HEADINGS[Role.IMAGE], answer)
        found = {table.column(headings): role for role, headings in HEADINGS.items()}
        roles = [found.get(at, Role.IGNORED) for at in range(len(table.headings))]
        names_a_file = "." in "".join(cells[table.columns[0]] for _, cells in table.lines[:1])
        numbers = (Role.NUMBER, Role.OTHER_NUMBER) if names_a_file else ()
        return table, [Role.IGNORED if role in numbers else role for role in roles]
    return read_rows(path), None


def guess(table: Table) -> list[Role]:
    """For the user to confirm: a last yes or no could as well be the prediction."""
    kinds = "".join(
        "n" if cell.isdigit() else "t" if truth(cell) is None else "y" for cell in table.lines[0][1]
    )
    usual = {
        "tntny": "image number other-image other-number correct",
        "tnytny": "image number skip prediction skip correct",
        "ttt": "image label prediction",
        "tt": "image prediction",
    }.get(kinds, "image" + " skip" * (len(kinds) - 1))
    return [Role(name) for name in usual.split()]


def read_results(
    table: Table, roles: Sequence[Role], files: Files
) -> tuple[list[Row], list[Unmatched]]:
    columns: dict[Role, int] = {
        role: at for at, role in enumerate(roles) if role is not Role.IGNORED
    }
    _check(table, roles, columns)
    rows: dict[tuple[str, ...], Row] = {}
    unmatched = []
    written, matches = _images(table, columns, files)
    for (line, cells), images in zip(table.lines, written, strict=True):
        own = {role: cells[at] for role, at in columns.items()}
        try:
            found = tuple(map(matches.require, images))
        except BeholderError as problem:
            unmatched.append(Unmatched(line, str(problem)))
            continue
        if found in rows:
            unmatched.append(Unmatched(line, f"Line {rows[found].line} has {found[0]} already."))
            continue
        correct = truth(own.get(Role.CORRECT, ""))
        if correct is None and own.get(Role.CORRECT):
            raise table.fault(line, f'"{own[Role.CORRECT]}" is neither yes nor no.')
        label, prediction = own.get(Role.LABEL, _named_label(own)), own.get(Role.PREDICTION)
        if len(found) == 2:
            label, prediction = (x and SAME.get(x.lower(), x) for x in (label, prediction))
        label = None if (label or "").lower() in MISSING else label
        rows[found] = Row(line, found, label, prediction, correct)
    return list(rows.values()), unmatched


def _check(table: Table, roles: Sequence[Role], columns: dict[Role, int]) -> None:
    if len(roles) > len(table.headings):
        raise BeholderError(f"{table.name} has {len(table.headings)} columns, not {len(roles)}.")
    if twice := [role for role in columns if roles.count(role) > 1]:
        raise BeholderError(f"Only one column can be the {twice[0]}.")
    if Role.IMAGE not in columns or not columns.keys() & {Role.PREDICTION, Role.CORRECT}:
        raise BeholderError("Choose a column for the image, and one for prediction or correct.")


def _images(
    table: Table, columns: dict[Role, int], files: Files
) -> tuple[list[tuple[str, ...]], Matches]:
    """What each row calls its one or two images, and where those names lead."""
    if not columns.keys() & {Role.NUMBER, Role.OTHER_IMAGE}:
        single, matches = files.of_rows(replace(table, columns=[columns[Role.IMAGE]]), table.lines)
        return [(name,) for name in single], matches
    sides = [
        (columns[image], columns.get(number))
        for image, number in ((Role.IMAGE, Role.NUMBER), (Role.OTHER_IMAGE, Role.OTHER_NUMBER))
        if image in columns
    ]
    written = [
        tuple(cells[at] if n is None else numbered_file(cells[at], cells[n]) for at, n in sides)
        for _, cells in table.lines
    ]
    return written, files.match((name for own in written for name in own), table.path.parent)


def _named_label(own: dict[Role, str]) -> str | None:
    """A row that names a person has its true label in that name."""
    if Role.NUMBER not in own:
        return None
    if Role.OTHER_IMAGE in own:
        return "same" if own[Role.IMAGE].lower() == own[Role.OTHER_IMAGE].lower() else "different"
    return own[Role.IMAGE]

"""Checking what callers pass, and turning it into what the workflows take."""

from __future__ import annotations

import csv
import io
import numbers
import os
import re
import sys
import tempfile
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from enum import Enum
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias, TypeVar

from beholder.core.encoders.models import Model
from beholder.core.errors import BeholderError

if TYPE_CHECKING:
    import pandas as pd
    from PIL import Image


PathLike: TypeAlias = str | os.PathLike[str]
Picture: TypeAlias = "PathLike | Image.Image"
Table: TypeAlias = "PathLike | pd.DataFrame"
Texts: TypeAlias = str | Iterable[str] | None

KEPT_SIDE = 1200
Choice = TypeVar("Choice", bound=Enum)


def refusal(name: str, wanted: str, value: object) -> BeholderError:
    """The error for an argument that is not what it should be."""
    is_plain = value is None or isinstance(value, str | numbers.Number)
    shown = repr(value)[:100] if is_plain else f"a value of the type {type(value).__name__}"
    return BeholderError(f"`{name}` must be {wanted}, not {shown}.")


def text(value: object, name: str) -> str:
    if not isinstance(value, str):
        raise refusal(name, "text", value)
    return value


def text_or_none(value: object, name: str) -> str | None:
    return None if value is None else text(value, name)


def several(value: object) -> list[object]:
    """The items of an argument that may be None, one value or several."""
    if isinstance(value, Iterable) and not isinstance(value, str | bytes):
        return list(value)
    return [] if value is None else [value]


def texts(value: object, name: str) -> tuple[str, ...]:
    return tuple(text(each, name) for each in several(value))


def path(value: object, name: str) -> Path:
    if not isinstance(value, str | os.PathLike) or value == "" or "\0" in os.fsdecode(value):
        raise refusal(name, "a path", value)
    return Path(os.path.expanduser(value))  # noqa: PTH111 (Path's own raises on "~x")


def count(value: object, name: str) -> int:
    if isinstance(value, bool) or not isinstance(value, numbers.Integral) or int(value) < 1:
        raise refusal(name, "a whole number from 1 up", value)
    return int(value)


def between(value: object, name: str, least: float, most: float) -> float:
    if not (isinstance(value, numbers.Real) and least <= float(value) <= most):
        raise refusal(name, f"a number from {least} to {most}", value)
    return float(value)


def choice(kind: type[Choice], value: object, name: str) -> Choice:
    """The member of `kind` that has this value, in any case."""
    try:
        return kind(value.strip().lower() if isinstance(value, str) else value)
    except ValueError:
        listed = ", ".join(repr(each.value) for each in kind)
        raise refusal(name, f"one of {listed}", value) from None


def model(value: object) -> Model:
    return Model(text(value, "model"))


def image_file(picture: object) -> tuple[str, bytes]:
    """The name and the content of an image's file. A PIL image is made into a PNG."""
    from PIL import Image

    from beholder.core.images import decoding, folders

    if isinstance(picture, Image.Image):
        name = Path(os.fsdecode(getattr(picture, "filename", ""))).name or "an image"
    elif isinstance(picture, str | os.PathLike):
        name = path(picture, "image").name
    else:
        raise refusal("image", "a path or a PIL image", picture)
    try:
        if isinstance(picture, Image.Image):
            decoding.from_pillow(picture, KEPT_SIDE).save(content := io.BytesIO(), "PNG")
            return name, content.getvalue()
        folders.stamp(str(file := path(picture, "image")))
        return name, file.read_bytes()
    except (BeholderError, OSError) as problem:
        raise BeholderError(f"{name}: {getattr(problem, 'strerror', problem)}.") from None


def is_pandas(value: object, kind: str) -> bool:
    """Whether it is a `DataFrame` or a `Series`. It is neither unless pandas was imported."""
    return "pandas" in sys.modules and isinstance(value, getattr(sys.modules["pandas"], kind))


@contextmanager
def table_file(table: Any, name: str) -> Iterator[Path]:
    """A table's file. A DataFrame is written to one, so that it meets the same reader."""
    if isinstance(table, str | os.PathLike):
        yield path(table, name)
        return
    if not is_pandas(table, "DataFrame"):
        raise refusal(name, "a table's path or a DataFrame", table)
    has_header = list(table.columns) != list(range(table.shape[1]))
    with _scratch_file("The DataFrame") as file:
        table.to_csv(file, index=any(table.index.names), header=has_header, encoding="utf-8-sig")
        yield file


@contextmanager
def marks_file(marks: Any) -> Iterator[Path]:
    """As `table_file`, but it also takes marks by file, in a dict or a Series."""
    if not (isinstance(marks, Mapping) or is_pandas(marks, "Series")):
        with table_file(marks, "marks") as file:
            yield file
        return
    pairs = marks.items() if isinstance(marks, Mapping) else marks.dropna().items()
    with _scratch_file("The marks") as file:
        with file.open("w", encoding="utf-8-sig", newline="") as out:
            csv.writer(out).writerows([("file", "mark"), *pairs])
        try:
            yield file
        except BeholderError as problem:  # A dict has no lines.
            raise BeholderError(re.sub(r"^The marks, line \d+: ", "", str(problem))) from None


@contextmanager
def _scratch_file(name: str) -> Iterator[Path]:
    """Messages call a table by its file's name."""
    with tempfile.TemporaryDirectory() as folder:
        yield Path(folder, name)

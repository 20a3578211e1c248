"""The DataFrames that the API gives. Importing this imports pandas."""

import base64
import dataclasses
import functools
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any, TypeAlias

import jinja2
import pandas as pd

TILES = 48

Row: TypeAlias = dict[str, Any]
Thumbnail: TypeAlias = Callable[[Row], bytes | None]
"""Gives the JPEG of a row's image."""


class ImageTable(pd.DataFrame):  # type: ignore[misc]
    """A DataFrame with an image a row. Jupyter shows it as a grid of thumbnails."""

    _metadata = ["_thumbnail"]  # noqa: RUF012 (pandas hands these on to slices and copies)
    _thumbnail: Thumbnail | None = None

    @property
    def _constructor(self) -> "type[ImageTable]":
        return ImageTable

    def __reduce__(self) -> tuple[object, ...]:
        """It is pickled as a plain DataFrame, which loads without Beholder."""
        return pd.DataFrame, (), pd.DataFrame(self).__finalize__(self).__getstate__()

    def _repr_html_(self) -> str | None:
        tiles = []
        if self._thumbnail and "file" in list(self.columns) and self.columns.is_unique:
            for index, row in zip(self.index, self.head(TILES).to_dict("records"), strict=False):
                tiles.append((base64.b64encode(self._thumbnail(row) or b"").decode(), index, row))
        if not any(jpeg for jpeg, _, _ in tiles):
            return super()._repr_html_()
        return _grid().render(tiles=tiles, total=len(self))


def with_images(table: pd.DataFrame, thumbnail: Thumbnail) -> pd.DataFrame:
    """The table, as one that shows the images in its column `file`."""
    shown = ImageTable(table)
    shown.attrs, shown._thumbnail = table.attrs, thumbnail
    return shown


def of_rows(rows: Iterable[Iterable[object]], *columns: str) -> pd.DataFrame:
    """A table in which enums are plain text, as they are in a table from a file."""
    plain = [[str(cell) if isinstance(cell, str) else cell for cell in row] for row in rows]
    return pd.DataFrame(plain, columns=list(columns))


def of_values(kind: Any, values: Iterable[object]) -> pd.DataFrame:
    """A table with a column for each field of the dataclass `kind`."""
    columns = [field.name for field in dataclasses.fields(kind)]
    return of_rows((vars(value).values() for value in values), *columns)


@functools.cache
def _grid() -> jinja2.Template:
    template = Path(__file__).with_name("grid.html").read_text("utf-8")
    return jinja2.Environment(autoescape=True, trim_blocks=True).from_string(template)

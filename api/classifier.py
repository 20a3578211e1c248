"""A classifier: a profile at one moment, which needs no home."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import TYPE_CHECKING, cast

from PIL import Image

from beholder.api import arguments, feedback
from beholder.api.arguments import PathLike, Picture
from beholder.core import classifier as core
from beholder.core.errors import BeholderError
from beholder.core.images import decoding
from beholder.core.progress import Report

if TYPE_CHECKING:
    import pandas as pd


def load(
    path: PathLike,
    *,
    on_notice: Callable[[str], object] = feedback.warn,
    on_progress: Report | None = None,
) -> Classifier:
    """Reads a classifier's file. `on_notice` and `on_progress` are as for `beholder.open`."""
    with feedback.working():
        return Classifier.of(core.load(arguments.path(path, "path")), on_notice, on_progress)


@dataclass(frozen=True, eq=False)
class Classifier(core.Classifier):
    """Labels any image. `Profile.classifier` and `beholder.load` give one."""

    on_notice: Callable[[str], object] = field(repr=False, default=feedback.warn)
    on_progress: Report | None = field(repr=False, default=None)

    @classmethod
    def of(
        cls, plain: core.Classifier, on_notice: Callable[[str], object], on_progress: Report | None
    ) -> Classifier:
        values = {each.name: getattr(plain, each.name) for each in fields(plain)}
        return cls(**values, on_notice=on_notice, on_progress=on_progress)

    def predict(
        self, images: Picture | Iterable[Picture], report: Report | None = None
    ) -> pd.DataFrame:
        """Gives the columns `file`, `probability` and `label`, in the order of `images`.

        `images` is a folder, or paths and PIL images. One that cannot be read has no row, but a
        warning. `attrs["skipped"]` gives the reason for each, and the index counts it.
        """
        from beholder.api import tables

        if arguments.is_pandas(images, "DataFrame"):
            raise arguments.refusal("images", "a folder, paths or PIL images", images)
        folder = Path.cwd()
        if isinstance(images, str | os.PathLike):
            images = arguments.path(images, "images")
            folder = images.absolute() if images.is_dir() else folder
        elif images is not None:
            images = cast(list[Picture], arguments.several(images))
        with feedback.working(report or self.on_progress) as shown:
            table = super().predict(images, shown)
        if notice := feedback.skipped_notice(table.attrs["skipped"]):
            self.on_notice(notice)

        # An image without a file is known by its probability, which stays with it in any slice.
        unnamed = {}
        if feedback.is_in_notebook() and isinstance(images, list):
            chances = table["probability"][table["file"].isna()]
            unnamed = {str(chance): _thumbnail(images[at]) for at, chance in chances.items()}

        def thumbnail(row: tables.Row) -> bytes | None:
            if isinstance(row["file"], str):
                return _thumbnail(folder / row["file"])
            return unnamed.get(str(row.get("probability")))

        return tables.with_images(table, thumbnail)

    def save(self, path: PathLike) -> None:
        """Writes the classifier to a `.safetensors` file."""
        with feedback.working():
            super().save(arguments.path(path, "path"))


def _thumbnail(picture: Picture) -> bytes | None:
    side = decoding.THUMBNAIL_SIDE
    with suppress(BeholderError):
        if isinstance(picture, Image.Image):
            return decoding.thumbnail(decoding.from_pillow(picture, side))
        return decoding.thumbnail(decoding.open_picture(Path(picture), side))
    return None

"""From image files to vectors and thumbnails, on this machine."""

import itertools
import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path
from typing import TypeAlias

import numpy as np
from PIL import Image

from beholder.core.encoders import engines
from beholder.core.encoders.models import Model
from beholder.core.encoders.pixels import Pixels, pixels
from beholder.core.errors import BeholderError
from beholder.core.images import decoding, identity
from beholder.core.progress import Report, silent
from beholder.core.vectors import Floats

DECODED_SIDE = 336
"""Half as much again as CLIP's input, so that a JPEG's coarse decoding hardly shows."""

CHANGED = "changed since it was listed"

Load: TypeAlias = Callable[[str], Image.Image]


@dataclass
class Batch:
    thumbnails: dict[str, bytes] = field(default_factory=dict)
    vectors: Floats = field(default_factory=lambda: np.empty(0))
    """In the thumbnails' order."""
    problems: dict[str, str] = field(default_factory=dict)
    """Why each of the other images cannot be read."""


def decoded_side(model: Model) -> int:
    return max(DECODED_SIDE, max(model.spec.size) * 3 // 2)


def from_files(
    paths: Mapping[str, Path],
    model: Model,
    holds: Callable[[Path, str], bool] = identity.is_unchanged,
) -> Load:
    """Loads each image from its path, if that still `holds` it."""

    def load(image: str) -> Image.Image:
        picture = decoding.open_picture(paths[image], decoded_side(model))
        # Hours can pass between listing a file and embedding it.
        if not holds(paths[image], image):
            raise BeholderError(CHANGED)
        return picture

    return load


def embedded(
    model: Model,
    images: Sequence[str],
    load: Load,
    device: str | None,
    report: Report = silent,
    allows_int8: bool = True,
) -> Iterator[Batch]:
    def prepare(image: str) -> tuple[Pixels, bytes]:
        picture = load(image)
        return pixels(picture, model), decoding.thumbnail(picture)

    net = engines.for_images(model, device, report, allows_int8)
    with ThreadPoolExecutor(min(8, os.cpu_count() or 1)) as pool:
        submitted = (
            {image: pool.submit(prepare, image) for image in images[start : start + net.batch_size]}
            for start in range(0, len(images), net.batch_size)
        )
        # The next batch is decoded while the model works on this one.
        for jobs, _ in itertools.pairwise(itertools.chain(submitted, [{}])):
            batch, inputs = Batch(), []
            for image, job in jobs.items():
                try:
                    ready, batch.thumbnails[image] = job.result()
                    inputs.append(ready)
                except (BeholderError, OSError) as problem:
                    batch.problems[image] = str(problem)
            if inputs:
                batch.vectors = net.images(inputs)
            yield batch

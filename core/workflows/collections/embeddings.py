"""Vectors for texts and images, from the cache or else from the encoder."""

import functools
import hashlib
import itertools
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

import numpy as np

from beholder.core.encoders import batches, engines
from beholder.core.encoders.batches import Batch
from beholder.core.encoders.models import Model
from beholder.core.index.cache import Layered
from beholder.core.index.index import Index
from beholder.core.progress import Report, silent
from beholder.core.vectors import Floats, unit
from beholder.core.workflows.collections import pictures
from beholder.core.workflows.collections.collections import Collection
from beholder.core.workflows.home import Home
from beholder.db import collections as queries

TEXT_BATCH = 32


def text_vectors(home: Home, model: Model, texts: Sequence[str], report: Report = silent) -> Floats:
    """Unit vectors."""
    cache = home.vectors(model, "texts")
    keys = [hashlib.sha256(text.encode(errors="replace")).hexdigest() for text in texts]
    text_of = dict(zip(keys, texts, strict=True))
    new = sorted(cache.missing(keys), key=lambda key: len(text_of[key]))
    for start in range(0, len(new), TEXT_BATCH):
        batch = new[start : start + TEXT_BATCH]
        net = engines.for_texts(model, home.settings.device, report)
        cache.add(batch, net.texts([text_of[key] for key in batch]))
        if len(new) > TEXT_BATCH:
            report("Learning the vocabulary", start + len(batch), len(new))
    return unit(cache.read(cache.find(keys)))


def is_cut(home: Home, model: Model, text: str) -> bool:
    """Whether `text` is longer than the model reads."""
    # A token covers at least a byte, so a short text needs no tokenizer.
    is_long = len(text.encode(errors="replace")) > 60
    return is_long and not engines.for_texts(model, home.settings.device).reads_whole(text)


def embed_images(
    home: Home, model: Model, images: Sequence[str], load: batches.Load, report: Report = silent
) -> dict[str, str]:
    if not images:
        return {}
    made = batches.embedded(model, images, load, home.settings.device, report)
    return keep(home, model, made, len(images), report)


def embed_files(
    home: Home, model: Model, paths: Mapping[str, Path], report: Report
) -> dict[str, str]:
    """Embeds each image from its file. Gives the reason for each that cannot be read."""
    return embed_images(
        home,
        model,
        list(paths),
        batches.from_files(paths, model, functools.partial(pictures.holds, home)),
        report,
    )


def keep(
    home: Home, model: Model, made: Iterable[Batch], total: int, report: Report
) -> dict[str, str]:
    """Caches each image's vector and thumbnail. Gives the reason for each that cannot be read."""
    done = 0
    problems: dict[str, str] = {}
    for batch in made:
        for image, thumbnail in batch.thumbnails.items():
            pictures.keep_thumbnail(home, image, thumbnail)
        if batch.thumbnails:
            home.vectors(model).add(list(batch.thumbnails), batch.vectors)
        problems |= batch.problems
        done += len(batch.thumbnails) + len(batch.problems)
        report(f"Embedding with {model.title}", done, total)
    return problems


def of_collection(collection: Collection, model: Model) -> Layered:
    """The collection's own ready vectors, over those that all collections share."""
    home = collection.home
    return Layered([home.vectors(model, f"ready-{collection.uid}"), home.vectors(model)])


def image_vectors(
    home: Home,
    models: Sequence[Model],
    images: Sequence[str],
    report: Report = silent,
    index: Index | None = None,
) -> tuple[list[str], list[Floats]]:
    """Those of the images, from any collection, that can be had, and each model's raw vectors.

    The `index` comes first. An image that only another model has seen is embedded now, so marks
    survive a change of model.
    """
    found = []
    for model in models:
        own = [i for i in images if i in index.rows] if index and model in index.spaces else []
        vectors = dict(zip(own, index.raw(model, own), strict=True)) if index and own else {}
        found.append(
            vectors | _from_anywhere(home, model, [i for i in images if i not in vectors], report)
        )
    had = [image for image in images if all(image in each for each in found)]
    return had, [
        np.array([each[image] for image in had], np.float32).reshape(-1, model.spec.dimensions)
        for model, each in zip(models, found, strict=True)
    ]


def _from_anywhere(
    home: Home, model: Model, images: list[str], report: Report
) -> dict[str, Floats]:
    """Ready vectors serve only where no shared one is at hand, the oldest collection's first."""
    if not images:
        return {}
    with home.reading() as db:
        ready = [home.vectors(model, f"ready-{uid}") for uid in queries.holders(db, images)]
    caches = Layered([home.vectors(model), *ready])
    load = functools.partial(pictures.best_copy, home, side=batches.decoded_side(model))
    embed_images(home, model, caches.missing(images), load, report)
    places = caches.find(images)
    return dict(
        zip(itertools.compress(images, places >= 0), caches.read(places[places >= 0]), strict=True)
    )

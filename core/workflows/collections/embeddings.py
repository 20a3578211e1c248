"""Vectors for texts, images and collections. A process holds one copy of each, for all users."""

import functools
import hashlib
import itertools
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path

import numpy as np

from beholder.core.attributes.vocabulary import NAMES, PHRASES
from beholder.core.encoders import batches, engines, hub
from beholder.core.encoders.batches import Batch
from beholder.core.encoders.models import Model
from beholder.core.errors import BeholderError
from beholder.core.index.index import Index
from beholder.core.index.space import Space
from beholder.core.names import counted
from beholder.core.progress import Report, silent
from beholder.core.vectors import Floats, unit
from beholder.core.workflows.collections import collections, pictures
from beholder.core.workflows.collections.collections import Collection
from beholder.core.workflows.home import Home

TEXT_BATCH = 32
KEPT = 3
"""How many collections stay in memory."""


def text_vectors(home: Home, model: Model, texts: Sequence[str], report: Report = silent) -> Floats:
    """Unit vectors."""
    cache = home.text_vectors[model]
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
        batches.from_files(paths, functools.partial(pictures.holds, home)),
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
            home.image_vectors[model].add(list(batch.thumbnails), batch.vectors)
        problems |= batch.problems
        done += len(batch.thumbnails) + len(batch.problems)
        report(f"Embedding with {model.spec.title}", done, total)
    return problems


def image_vectors(
    home: Home, models: Sequence[Model], images: Sequence[str], report: Report = silent
) -> tuple[list[str], list[Floats]]:
    """Those of the images, from any collection, that can be had, and each model's raw vectors.

    An image that only another model has seen is embedded now, so marks survive a change of model.
    """
    caches = [home.image_vectors[model] for model in models]
    load = functools.partial(pictures.best_copy, home, side=batches.DECODED_SIDE)
    for model, cache in zip(models, caches, strict=True):
        embed_images(home, model, cache.missing(images), load, report)
    places = np.array([cache.find(images) for cache in caches])
    found = places.min(axis=0) >= 0
    raws = [cache.read(rows[found]) for cache, rows in zip(caches, places, strict=True)]
    return list(itertools.compress(images, found)), raws


def index(collection: Collection, report: Report = silent) -> Index:
    home = collection.home
    with home.locks["index", collection.id]:
        # The old vectors are freed before the new ones are read.
        home.forget("indexes", lambda kept: kept.id == collection.id and kept != collection)
        return home.remember("indexes", KEPT, collection, lambda: _read_index(collection, report))


def _read_index(collection: Collection, report: Report) -> Index:
    files: dict[str, str] = {}
    for path, image in collections.images_by_path(collection).items():
        files.setdefault(image, path)
    images, caches = list(files), collection.home.image_vectors
    places = {model: caches[model].find(images) for model in collection.models}
    for model, found in places.items():
        if (found < 0).any() and not collections.named(collection.home, collection.name).pending:
            lost = {i: files[i] for i in itertools.compress(images, found < 0)}
            _embed_again(collection, model, lost, report)
            places[model] = caches[model].find(images)
    # While indexing runs, the model that is furthest decides, and one that lags is left out.
    embedded = max((found >= 0 for found in places.values()), key=lambda has: has.sum())
    if not embedded.any():
        raise BeholderError(f"{collection.name} has no indexed images yet. Refresh it, or wait.")
    images = list(itertools.compress(images, embedded.tolist()))
    spaces = {
        model: Space.of(caches[model].read(found[embedded]))
        for model, found in places.items()
        if (found[embedded] >= 0).all()
    }
    return Index(images, [files[image] for image in images], spaces)


def _embed_again(
    collection: Collection, model: Model, lost: dict[str, str], report: Report
) -> None:
    paths = {image: collection.folder / file for image, file in lost.items()}
    if problems := embed_files(collection.home, model, paths, report):
        raise BeholderError(
            f"The cache has lost {counted(len(problems), 'image')} of {collection.name} that "
            f"cannot be read from {collection.folder} now. Plug in its drive, or add the "
            "folder again, wherever it is now, under the same name."
        )


def warm_up(home: Home) -> None:
    """Loads what a first search needs, if that takes no download."""
    with suppress(BeholderError, OSError):
        for newest in [each for each in collections.every(home) if each.images][-1:]:
            if all(map(hub.is_downloaded, newest.models)):
                for model in index(newest).spaces:
                    engines.for_texts(model, home.settings.device)
                    text_vectors(home, model, PHRASES)
                    text_vectors(home, model, NAMES)

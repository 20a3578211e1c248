"""Vectors for texts, images and collections. A process holds one copy of each, for all users."""

import functools
import hashlib
import itertools
import threading
from collections.abc import Callable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from typing import TYPE_CHECKING

import numpy as np
from PIL import Image

from core.attributes.vocabulary import PHRASES
from core.embedding import hub
from core.embedding.index import Index
from core.embedding.models import Model
from core.embedding.space import Space
from core.errors import BeholderError
from core.progress import Report, silent
from core.vectors import Floats, unit
from core.workflows import collections, pictures
from core.workflows.collections import Collection
from core.workflows.home import Home, home

if TYPE_CHECKING:
    from torch import Tensor

    from core.embedding.encoder import Encoder

DECODED_SIDE = 448
"""Twice the models' input, so that a JPEG's coarse decoding does not show in its vector."""
TEXT_BATCH = 32

_encoders: dict[Model, "Encoder"] = {}
_loading_encoder = threading.Lock()
_loading_index = threading.Lock()


def encoder(model: Model, report: Report = silent) -> "Encoder":
    if model not in _encoders:
        report(f"Loading {model.spec.title}", 0, 0)
        with _loading_encoder:
            if model not in _encoders:
                files = hub.model_files(model, report)
                report(f"Loading {model.spec.title}", 0, 0)
                from core.embedding.encoder import Encoder

                _encoders[model] = Encoder(model, files, home().settings.device)
    return _encoders[model]


def text_vectors(model: Model, texts: Sequence[str], report: Report = silent) -> Floats:
    """Unit vectors."""
    cache = home().text_vectors[model]
    keys = [hashlib.sha256(text.encode(errors="replace")).hexdigest() for text in texts]
    text_of = dict(zip(keys, texts, strict=True))
    new = sorted(cache.missing(keys), key=lambda key: len(text_of[key]))
    for start in range(0, len(new), TEXT_BATCH):
        batch = new[start : start + TEXT_BATCH]
        cache.add(batch, encoder(model, report).texts([text_of[key] for key in batch]))
        if len(new) > TEXT_BATCH:
            report("Learning the vocabulary", start + len(batch), len(new))
    return unit(cache.read(cache.find(keys)))


def is_cut(model: Model, text: str) -> bool:
    """Whether `text` is longer than the model reads."""
    # A token covers at least a byte, so a short text needs no tokenizer.
    return len(text.encode(errors="replace")) > 60 and not encoder(model).reads_whole(text)


def embed_images(
    model: Model,
    images: Sequence[str],
    load: Callable[[str], Image.Image],
    report: Report = silent,
) -> dict[str, str]:
    """Caches each image's vector and thumbnail. Gives the reason for each that cannot be read."""
    if not images:
        return {}
    net, problems = encoder(model, report), {}

    def prepare(image: str) -> "Tensor | None":
        try:
            picture = load(image)
        except BeholderError as problem:
            problems[image] = str(problem)
            return None
        if not home().thumbnail(image).exists():
            pictures.keep_thumbnail(image, picture)
        return net.prepare(picture)

    def submit(start: int) -> dict[str, Future["Tensor | None"]]:
        return {
            image: pool.submit(prepare, image) for image in images[start : start + net.batch_size]
        }

    with ThreadPoolExecutor(min(8, net.batch_size // 4)) as pool:
        # The next batch is decoded while the model works on this one.
        starts = range(0, len(images), net.batch_size)
        batches = itertools.pairwise(itertools.chain(map(submit, starts), [{}]))
        for start, (batch, _) in zip(starts, batches, strict=True):
            report(f"Embedding with {model.spec.title}", start, len(images))
            ready = {image: x for image, job in batch.items() if (x := job.result()) is not None}
            if ready:
                home().image_vectors[model].add(list(ready), net.images(list(ready.values())))
    return problems


def image_vectors(
    models: Sequence[Model], images: Sequence[str], report: Report = silent
) -> tuple[list[str], list[Floats]]:
    """Those of the images, from any collection, that can be had, and each model's raw vectors.

    An image that only another model has seen is embedded now, so marks survive a change of model.
    """
    caches = [home().image_vectors[model] for model in models]
    load = functools.partial(pictures.best_copy, side=DECODED_SIDE)
    for model, cache in zip(models, caches, strict=True):
        embed_images(model, cache.missing(images), load, report)
    places = np.array([cache.find(images) for cache in caches])
    found = places.min(axis=0) >= 0
    raws = [cache.read(rows[found]) for cache, rows in zip(caches, places, strict=True)]
    return list(itertools.compress(images, found)), raws


def index(collection: Collection) -> Index:
    with _loading_index:
        return _index(home(), collection)


@functools.lru_cache(maxsize=3)
def _index(place: Home, collection: Collection) -> Index:
    files: dict[str, str] = {}
    for path, image in collections.images_by_path(collection).items():
        files.setdefault(image, path)
    images = list(files)
    places = {model: place.image_vectors[model].find(images) for model in collection.models}
    # While indexing runs, the model that is furthest decides, and one that lags is left out.
    embedded = max((found >= 0 for found in places.values()), key=lambda has: has.sum())
    if not embedded.any():
        raise BeholderError(f"{collection.name} has no indexed images yet. Refresh it, or wait.")
    images = list(itertools.compress(images, embedded))
    spaces = {
        model: Space.of(place.image_vectors[model].read(found[embedded]))
        for model, found in places.items()
        if (found[embedded] >= 0).all()
    }
    return Index(images, [files[image] for image in images], spaces)


def warm_up() -> None:
    """Loads what a first search needs, if that takes no download."""
    with suppress(BeholderError):
        there = collections.every()
        for model in Model:
            if any(model in c.models for c in there) and hub.is_downloaded(model):
                encoder(model)
                text_vectors(model, PHRASES)

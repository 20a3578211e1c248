"""Collections, ready to be searched. A process holds one copy of each, for all users."""

import itertools
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from beholder.core.attributes.vocabulary import NAMES, PHRASES
from beholder.core.encoders import engines, hub
from beholder.core.encoders.models import Model
from beholder.core.errors import BeholderError
from beholder.core.index import mapped
from beholder.core.index.index import Index
from beholder.core.index.space import Space
from beholder.core.names import counted
from beholder.core.progress import Report, silent
from beholder.core.vectors import Floats, Rows
from beholder.core.workflows.collections import collections, embeddings
from beholder.core.workflows.collections.collections import Collection
from beholder.core.workflows.home import Home

KEPT = 3
"""How many collections stay in memory."""
MAPPED_FROM = 20_000
"""With fewer images, reading the vectors takes no longer than mapping them."""


def index(collection: Collection, report: Report = silent) -> Index:
    home = collection.home
    with home.locks["index", collection.id]:
        # The old vectors are freed before the new ones are read.
        home.forget("indexes", lambda kept: kept.id == collection.id and kept != collection)
        return home.remember("indexes", KEPT, collection, lambda: _load(collection, report))


def whole(collection: Collection, report: Report = silent) -> Index:
    """The index with every image and model, even if indexing was asked for and has not begun."""
    if not collection.pending:
        return index(collection, report)
    return _Stored(collection, collections.images_by_path(collection), report, True).index()


def prepare(collection: Collection, images: Mapping[str, str], report: Report) -> None:
    """Writes a large collection's file, so that its first search need not. `images` is by path."""
    before, files = _file(replace(collection, revision=collection.revision - 1)), _files(images)
    old = mapped.read(before, collection.models)
    if old and old.images == list(files) and old.files == list(files.values()):
        with suppress(OSError):
            before.replace(_file(collection))
            return
    del old  # Its pages would count as memory while the new one is written.
    collections.remove_index_files(collection)
    if _is_mapped(collection):
        report("Getting ready to search", 0, 0)
        _Stored(collection, images, report, needs_all=True).write()


def warm_up(home: Home) -> None:
    """Loads what a first search needs, if that takes no download."""
    with suppress(BeholderError, OSError):
        for newest in [each for each in collections.every(home) if each.images][-1:]:
            if all(map(hub.is_downloaded, newest.models)):
                for model in index(newest).spaces:
                    engines.for_texts(model, home.settings.device)
                    embeddings.text_vectors(home, model, PHRASES)
                    embeddings.text_vectors(home, model, NAMES)


def _is_mapped(collection: Collection) -> bool:
    return collection.images >= MAPPED_FROM and not collection.pending


def _file(collection: Collection) -> Path:
    keys = (model.spec.key for model in collection.models)
    return collection.home.indexes / "-".join([collection.uid, str(collection.revision), *keys])


def _files(by_path: Mapping[str, str]) -> dict[str, str]:
    """Each image's first file."""
    files: dict[str, str] = {}
    for path, image in by_path.items():
        files.setdefault(image, path)
    return files


def _load(collection: Collection, report: Report) -> Index:
    if _is_mapped(collection) and (found := mapped.read(_file(collection), collection.models)):
        return found
    images = collections.images_by_path(collection)
    now = collections.with_id(collection.home, collection.id)
    stored = _Stored(collection, images, report, needs_all=not now.pending)
    is_current = now == collection and collections.exists(collection.home, collection.name)
    if _is_mapped(collection) and is_current:
        collections.remove_index_files(collection)
        stored.write()
        return mapped.read(_file(collection), collection.models) or stored.index()
    return stored.index()


class _Stored:
    """Where a collection's vectors lie in the cache. With `needs_all`, lost ones are made again."""

    def __init__(
        self, collection: Collection, by_path: Mapping[str, str], report: Report, needs_all: bool
    ) -> None:
        self._collection, self._files, self._report = collection, _files(by_path), report
        places = {model: self._find(model, needs_all) for model in collection.models}
        # While indexing runs, the model that is furthest decides, and one that lags is left out.
        embedded = max((found >= 0 for found in places.values()), key=lambda has: has.sum())
        if not embedded.any():
            raise BeholderError(
                f"{collection.name} has no indexed images yet. Refresh it, or wait."
            )
        if not embedded.all():
            self._files = dict(itertools.compress(self._files.items(), embedded.tolist()))
        self._readers = {
            model: self._reader(model, found[embedded])
            for model, found in places.items()
            if (found[embedded] >= 0).all()
        }

    def index(self) -> Index:
        spaces = {model: Space.of(read(slice(None))) for model, read in self._readers.items()}
        return Index(list(self._files), list(self._files.values()), spaces)

    def write(self) -> None:
        with suppress(OSError):  # On a full disk, searches only start more slowly.
            images, files = list(self._files), list(self._files.values())
            mapped.write(_file(self._collection), images, files, list(self._readers.values()))

    def _reader(self, model: Model, places: Rows) -> Callable[[slice], Floats]:
        return lambda rows: embeddings.of_collection(self._collection, model).read(places[rows])

    def _find(self, model: Model, needs_all: bool) -> Rows:
        collection, images = self._collection, list(self._files)
        places = (vectors := embeddings.of_collection(collection, model)).find(images)
        if not needs_all or (places >= 0).all():
            return places
        lost = {
            i: collection.folder / self._files[i] for i in itertools.compress(images, places < 0)
        }
        if problems := embeddings.embed_files(collection.home, model, lost, self._report):
            raise BeholderError(
                f"The cache has lost {counted(len(problems), 'image')} of {collection.name} that "
                f"cannot be read from {collection.folder} now. Plug in its drive, or add the "
                "folder again, wherever it is now, under the same name."
            )
        return vectors.find(images)

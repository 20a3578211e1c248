"""Bringing a collection in line with its folder. Stopped at any point, it goes on from there."""

import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from filelock import FileLock, Timeout

from beholder.core.encoders import batches, cluster
from beholder.core.encoders.models import Model
from beholder.core.errors import BeholderError
from beholder.core.images import folders
from beholder.core.index.ready import ReadyVectors, checked, read_vectors
from beholder.core.names import counted
from beholder.core.progress import Report, silent
from beholder.core.samples import pets
from beholder.core.tables.matching import Files
from beholder.core.workflows.collections import (
    collections,
    defining,
    embeddings,
    indexes,
    indexing_runs,
    inventory,
    ready_vectors,
    tag_tables,
)
from beholder.core.workflows.collections.collections import Collection, Sample, Skipped
from beholder.core.workflows.collections.defining import Subset
from beholder.core.workflows.home import Home
from beholder.core.workflows.studies import pins
from beholder.db import collections as queries

PUBLISH_SECONDS = 10
"""How often the images embedded so far become searchable."""


@dataclass(frozen=True)
class Indexed:
    added: int
    images: int
    skipped: list[Skipped]
    left: int
    """How many images the collection had before, and has no more."""
    left_marked: list[str]
    """The files that the marked ones among them had."""

    unused: list[str]
    """What was left out of its tables and ready vectors."""

    @property
    def notices(self) -> list[str]:
        """Says what left the collection, and what was not used."""
        left = f"{counted(self.left, 'image')} left the collection or changed."
        if self.left_marked:
            files = ", ".join(self.left_marked[:5]) + (", …" if self.left_marked[5:] else "")
            left += f" {len(self.left_marked):,} had marks, which are kept: {files}"
        return [left] * bool(self.left) + self.unused


def add(
    home: Home,
    name: str,
    folder: Path,
    with_models: Sequence[Model] = (),
    subset: Subset = "as before",
    tags_file: Path | None = None,
    vector_files: Sequence[Path] = (),
    report: Report = silent,
    ray: str | None = None,
) -> Indexed:
    """Defines and indexes a collection. A bad table or vector file leaves everything as it was."""
    with_models = with_models or ([Model.CLIP] if vector_files else [])
    if vector_files and len(vector_files) != len(with_models):
        raise BeholderError("Give one --vectors file for each --model, in the same order.")
    defining.require_images(home, folder)
    with_models, ready = defining.encoders(home, name, with_models, report), {}
    if tags_file or vector_files:
        files = Files(folders.image_paths(folder, apart_from=home.cache), folder)
        if tags_file:
            tag_tables.check(tags_file, files)
        for model, path in zip(with_models, vector_files, strict=False):
            ready[model] = read_vectors(path, model, files)
            ready[model] = checked(ready[model], model, folder, home.settings.device, report)
    collection = defining.define(home, name, folder, with_models, subset, tags_file, to_a_copy=True)
    return refresh(collection, report, ready, ray)


def keep_tags(collection: Collection, table: Path, report: Report = silent) -> Indexed:
    """Makes an uploaded table of tags the collection's."""
    kept = tag_tables.keep_upload(collection, table)
    return add(collection.home, collection.name, collection.folder, tags_file=kept, report=report)


def refresh(
    collection: Collection,
    report: Report = silent,
    ready: Mapping[Model, ReadyVectors] | None = None,
    ray: str | None = None,
) -> Indexed:
    """`ready` vectors stand in for embedding their files. `ray` is a cluster's address."""
    lock = FileLock(collection.home.cache / f"indexing-{collection.id}.lock", blocking=False)
    try:
        with lock:
            report("Looking for images", 0, 0)
            pins.pin_older(collection.home, report, changing=collection)
            return _refresh(indexing_runs.begin_indexing(collection), report, ready or {}, ray)
    except Timeout:
        raise BeholderError(f"Another Beholder is indexing {collection.name} now.") from None


def _refresh(
    collection: Collection, report: Report, ready: Mapping[Model, ReadyVectors], ray: str | None
) -> Indexed:
    _fetch_sample(collection, report)
    defining.require_images(collection.home, collection.folder)
    earlier = collections.images_by_path(collection)
    before = _searchable(collection, earlier)
    report("Looking for images", 0, 0)
    pictures = list(folders.picture_paths(collection.folder, apart_from=collection.home.cache))
    has_changed = inventory.record_files(collection, pictures, report)
    everything = [path for path in pictures if not folders.is_unread(path)]
    images = collections.images_by_path(collection) if has_changed else earlier
    unused = tag_tables.record_facts(collection, everything, images)
    for model, vectors in ready.items():
        ready_vectors.keep(collection, model, vectors, images)
        unused += vectors.notices
    for model in collection.models:
        images = _embed(collection, model, images, report, ray)
    after = set(images.values())
    indexes.prepare(indexing_runs.publish(collection, len(after), pending=False), images, report)
    gone = before - after
    left = {image: path for path, image in earlier.items() if image in gone}
    with collection.home.reading() as db:
        marked = sorted(left[i] for i in queries.marked_images(db) & left.keys()) if left else []
    skipped = collections.skipped(collection, images)
    return Indexed(len(after - before), len(after), skipped, len(left), marked, unused)


def _fetch_sample(collection: Collection, report: Report) -> None:
    # Both samples write their tags last.
    if collection.sample and not (collection.folder / "tags.csv").exists():
        if collection.sample is Sample.FACES:
            from beholder.core.samples.cartoons import draw_sample

            report("Drawing the faces", 0, 0)
            draw_sample(collection.folder)
        else:
            pets.download(collection.folder.parent.parent, report)


def _embed(
    collection: Collection, model: Model, images: dict[str, str], report: Report, ray: str | None
) -> dict[str, str]:
    """Gives the `images` that could be read."""
    files = {image: path for path, image in images.items()}
    missing = embeddings.of_collection(collection, model).missing(list(files))
    if not missing:
        return images
    paths = {image: collection.folder / files[image] for image in missing}
    due = time.monotonic() + PUBLISH_SECONDS

    def publishing(step: str, done: int, total: int) -> None:
        nonlocal due
        report(step, done, total)
        if time.monotonic() > due:
            started = time.monotonic()
            indexing_runs.publish(collection, len(_searchable(collection, images)), pending=True)
            # In a large collection, publishing itself takes a while.
            due = time.monotonic() + max(PUBLISH_SECONDS, 200 * (time.monotonic() - started))

    problems = {}
    if ray:
        made = cluster.embedded(model, paths, collection.home.settings.device, ray)
        problems = embeddings.keep(collection.home, model, made, len(paths), publishing)
        # A worker has no fingerprints, so files with new metadata are embedded here.
        paths = {i: paths[i] for i in paths if problems.get(i) == batches.CHANGED}
        problems = {image: why for image, why in problems.items() if image not in paths}
    problems |= embeddings.embed_files(collection.home, model, paths, publishing)
    defining.require_images(collection.home, collection.folder)
    with indexing_runs.changing(collection) as db:
        for path, image in images.items():
            if image in problems:
                queries.change_files(db, collection.id, [path], problem=problems[image])
    return {path: image for path, image in images.items() if image not in problems}


def _searchable(collection: Collection, images: Mapping[str, str]) -> set[str]:
    every = list(images.values())
    lacking = (embeddings.of_collection(collection, m).missing(every) for m in collection.models)
    return set(every) - min(map(set, lacking), key=len)

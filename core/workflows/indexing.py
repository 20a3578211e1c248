"""Bringing a collection in line with its folder. Stopped at any point, it goes on from there."""

import os
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from filelock import FileLock, Timeout

from core.attributes.vocabulary import PHRASES
from core.cartoons import draw_sample
from core.datasets import facts, pets
from core.datasets.tags import packed
from core.embedding.models import Model
from core.embedding.ready import read_vectors
from core.errors import BeholderError
from core.files import written_whole
from core.images import decoding, folders
from core.progress import Report, silent
from core.tables.matching import Files
from core.workflows import collections, embeddings
from core.workflows.collections import Collection, Sample, Skipped
from core.workflows.home import home, reading, writing
from db import collections as queries
from db import models

PUBLISH_SECONDS = 10
"""How often the images embedded so far become searchable."""


@dataclass(frozen=True)
class Indexed:
    added: int
    images: int
    skipped: list[Skipped]


def add(
    name: str,
    folder: Path,
    with_models: Sequence[Model] = (),
    subset: int | None = None,
    tags_file: Path | None = None,
    vector_files: Sequence[Path] = (),
    report: Report = silent,
) -> Indexed:
    """Defines and indexes a collection. A bad table or vector file leaves everything as it was."""
    with_models = with_models or ([Model.CLIP] if vector_files else [])
    if vector_files and len(vector_files) != len(with_models):
        raise BeholderError("Give one --vectors file for each --model, in the same order.")
    collections.require_images(folder)
    ready = {}
    if tags_file or vector_files:
        files = Files(folders.image_paths(folder, apart_from=home().cache))
        if tags_file:
            facts.add_table(tags_file, files, facts.folder_facts([]))
        for model, path in zip(with_models, vector_files, strict=False):
            ready[model] = _vectors_by_path(path, model, files)
    if ready and collections.exists(name) and collections.is_frozen(collections.named(name)):
        raise BeholderError(f"{name} is frozen for a study, so takes no other vectors.")
    collection = collections.define(name, folder, with_models, subset, tags_file)
    return refresh(collection, report, ready)


def keep_tags(collection: Collection, table: Path, report: Report = silent) -> None:
    """Copies an uploaded table of tags into the home, and makes it the collection's."""
    facts.add_table(table, Files(collections.images_by_path(collection)), facts.folder_facts([]))
    kept = home().folder / "uploads" / f"tags-{collection.id}{table.suffix.lower()}"
    with written_whole(kept) as file:
        file.write(table.read_bytes())
    add(collection.name, collection.folder, tags_file=kept, report=report)


def refresh(
    collection: Collection,
    report: Report = silent,
    ready: Mapping[Model, Mapping[str, Any]] | None = None,
) -> Indexed:
    """`ready` has raw vectors by path, which stand in for embedding those files."""
    lock = FileLock(home().cache / f"indexing-{collection.id}.lock", blocking=False)
    try:
        with lock:
            return _refresh(collection, report, ready or {})
    except Timeout:
        raise BeholderError(f"Another Beholder is indexing {collection.name} now.") from None


def _refresh(
    collection: Collection, report: Report, ready: Mapping[Model, Mapping[str, Any]]
) -> Indexed:
    _fetch_sample(collection, report)
    collections.require_images(collection.folder)
    before = _searchable(collection)
    report("Looking for images", 0, 0)
    everything = list(folders.image_paths(collection.folder, apart_from=home().cache))
    paths = folders.subset(everything, collection.subset)
    if not collections.is_frozen(collection):
        _record_files(collection, paths, report)
    unread = _record_facts(collection, everything, paths)
    for model, vectors in ready.items():
        _import_vectors(collection, model, vectors)
    for model in collection.models:
        _embed(collection, model, report)
    after = _publish(collection, pending=False)
    return Indexed(len(after - before), len(after), collections.skipped(collection) + unread)


def _fetch_sample(collection: Collection, report: Report) -> None:
    # Both samples write their tags last.
    if collection.sample and not (collection.folder / "tags.csv").exists():
        if collection.sample is Sample.FACES:
            report("Drawing the faces", 0, 0)
            draw_sample(collection.folder)
        else:
            pets.download(collection.folder.parent.parent, report)


def _record_files(collection: Collection, paths: Sequence[str], report: Report) -> None:
    with reading() as db:
        known = {file.path: file for file in queries.files(db, collection.id) if file.present}
    printable = [os.fsencode(path).decode(errors="replace") for path in paths]
    for start in range(0, len(paths), 1000):
        report("Reading files", start, len(paths))
        rows = (_file_row(collection, p, known.get(p)) for p in printable[start : start + 1000])
        if changed := [row for row in rows if row]:
            with writing() as db:
                queries.put_files(db, collection.id, changed)
    with writing() as db:
        queries.change_files(db, collection.id, known.keys() - set(printable), present=False)


def _file_row(collection: Collection, path: str, known: Any) -> dict[str, Any] | None:
    """What to store for a file, or None when that is what is stored. Problems are tried again."""
    file = collection.folder / path
    try:
        stamp = folders.stamp(file)
        if known and not known.problem and stamp == folders.Stamp(known.size, known.modified):
            return None
        return {"path": path, "image": folders.image_hash(file), "problem": None, **vars(stamp)}
    except OSError as error:
        problem = "its name is not valid text" if "\ufffd" in path else f"{error.strerror}"
    except BeholderError as error:
        problem = str(error)
    return {"path": path, "image": None, "problem": problem, "size": 0, "modified": 0}


def _record_facts(
    collection: Collection, everything: Sequence[str], paths: Sequence[str]
) -> list[Skipped]:
    """Gives the tables that could not be read; the images are of use without them."""
    found, files, unread = facts.folder_facts(paths), Files(everything), []
    chosen = [collection.tags_file] if collection.tags_file else []
    for table in dict.fromkeys([*facts.published_tables(collection.folder), *chosen]):
        try:
            facts.add_table(table, files, found)
        except BeholderError as problem:
            unread.append(Skipped(table.name, str(problem)))
    kept = collections.images_by_path(collection)
    columns = list(dict.fromkeys(tag for fact in found.values() for tag in fact.tags))
    rows = [
        {
            "path": path,
            "flags": packed(f.tags, columns),
            "classes": f.classes,
            "captions": f.captions,
        }
        for path, f in found.items()
        if path in kept
    ]
    with writing() as db:
        queries.put_facts(db, collection.id, columns, rows)
    return unread


def _vectors_by_path(path: Path, model: Model, files: Files) -> dict[str, Any]:
    written, vectors = read_vectors(path, model)
    found = zip(map(files.find, written), vectors, strict=True)
    if matched := {file: vector for file, vector in found if file}:
        return matched
    raise BeholderError(f"{path.name} names none of the folder's images.")


def _import_vectors(collection: Collection, model: Model, by_path: Mapping[str, Any]) -> None:
    cache, images = home().image_vectors[model], collections.images_by_path(collection)
    by_image = {images[path]: vector for path, vector in by_path.items() if path in images}
    keys = np.array(list(by_image))
    vectors = np.array(list(by_image.values())).reshape(len(keys), model.spec.dimensions)
    places = cache.find(keys.tolist())
    differs = places < 0
    differs[places >= 0] = (cache.read(places[places >= 0]) != vectors[places >= 0]).any(axis=1)
    cache.add(keys[differs].tolist(), vectors[differs])
    if (differs & (places >= 0)).any():
        with writing() as db:
            for other in queries.every(db):
                other.revision += 1


def _embed(collection: Collection, model: Model, report: Report) -> None:
    images = collections.images_by_path(collection)
    paths = {image: collection.folder / path for path, image in images.items()}
    missing = home().image_vectors[model].missing(list(paths))
    due = time.monotonic() + PUBLISH_SECONDS

    def publishing(step: str, done: int, total: int) -> None:
        nonlocal due
        report(step, done, total)
        if time.monotonic() > due:
            started = time.monotonic()
            _publish(collection, pending=True)
            # In a large collection, publishing itself takes a while.
            due = time.monotonic() + max(PUBLISH_SECONDS, 50 * (time.monotonic() - started))

    problems = embeddings.embed_images(
        model,
        missing,
        lambda image: decoding.open_picture(paths[image], embeddings.DECODED_SIDE),
        publishing,
    )
    with writing() as db:
        for path, image in images.items():
            if image in problems:
                queries.change_files(db, collection.id, [path], problem=problems[image])
    if len(missing) > len(problems):
        embeddings.text_vectors(model, PHRASES, report)


def _searchable(collection: Collection) -> set[str]:
    images = list(collections.images_by_path(collection).values())
    lacking = (set(home().image_vectors[model].missing(images)) for model in collection.models)
    return set(images) - min(lacking, key=len)


def _publish(collection: Collection, pending: bool) -> set[str]:
    searchable = _searchable(collection)
    with writing() as db:
        row = db.get_one(models.Collection, collection.id)
        row.images, row.pending, row.revision = len(searchable), pending, row.revision + 1
    return searchable

"""Defining, listing and removing collections. Filling them is indexing's job."""

import functools
import itertools
import os
import shutil
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path
from typing import IO

from core import limits, names
from core.datasets import pets
from core.datasets.tags import YES, Tags
from core.embedding.models import Model
from core.errors import BeholderError
from core.images import folders, uploads
from core.tables.matching import Files
from core.workflows.home import Home, home, reading, writing
from db import base, collection_models
from db import collections as queries
from db.database import Db

PETS_SUBSET = 1_000


class Sample(StrEnum):
    FACES = "faces"
    PETS = "pets"


@dataclass(frozen=True)
class Collection:
    id: int
    name: str
    folder: Path
    models: tuple[Model, ...]
    subset: int | None
    tags_file: Path | None
    sample: Sample | None
    pending: bool
    """Indexing was asked for and has not finished."""
    revision: int
    images: int

    @property
    def is_uploaded(self) -> bool:
        return self.folder.parent == home().folder / "uploads"


@dataclass(frozen=True)
class Skipped:
    file: str
    reason: str


def every() -> list[Collection]:
    with reading() as db:
        return [_collection(row) for row in queries.every(db)]


def named(name: str) -> Collection:
    with reading() as db:
        return _collection(_row(db, name))


def exists(name: str) -> bool:
    with reading() as db:
        return queries.named(db, names.key(name)) is not None


def define(
    name: str,
    folder: Path,
    with_models: Sequence[Model] = (),
    subset: int | None = None,
    tags_file: Path | None = None,
    sample: Sample | None = None,
) -> Collection:
    """Creates the collection, or changes what is given and adds `with_models` to its models."""
    name = names.tidy(name, "collection's name", limits.NAME_CHARACTERS)
    folder = _absolute(folder)
    if sample is None:
        require_images(folder)
        _require_same_images(name, folder)
    with writing() as db:
        row = queries.named(db, names.key(name))
        if row is None:
            row = collection_models.Collection(
                name=name, key=names.key(name), models=[], sample=sample
            )
            db.add(row)
        wanted = {*row.models, *with_models} or {Model.CLIP}
        if row.id and (wanted, subset or row.subset) != (set(row.models), row.subset):
            _require_unfrozen(db, row)
        row.models = [model for model in Model if model in wanted]
        row.folder, row.pending = _portable(folder), True
        row.subset = subset or row.subset
        row.tags_file = _portable(tags_file.resolve()) if tags_file else row.tags_file
        db.flush()
        return _collection(row)


def require_images(folder: Path) -> None:
    if not folder.is_dir():
        raise BeholderError(f"There is no folder {folder}. If it is on a drive, plug that in.")
    if not any(folders.image_paths(folder, apart_from=home().cache)):
        raise BeholderError(f"{folder} holds no images (JPEG, PNG, WebP, HEIC, AVIF, TIFF, GIF).")


def define_sample(sample: Sample) -> Collection:
    root = home().folder / "samples"
    name, folder, subset = {
        Sample.FACES: ("Cartoon faces", root / "faces", None),
        Sample.PETS: ("Oxford pets", root / pets.IMAGES, PETS_SUBSET),
    }[sample]
    if exists(name) and named(name).sample is not sample:
        raise BeholderError(f"You already have a collection named {name}.")
    return define(name, folder, subset=subset, sample=sample)


def upload(
    name: str, files: Iterable[tuple[str, IO[bytes]]], with_models: Sequence[Model] = ()
) -> Collection:
    """Starts a collection with the files, or adds them to one that was uploaded before."""
    name = names.tidy(name, "collection's name", limits.NAME_CHARACTERS)
    if exists(name) and not named(name).is_uploaded:
        raise BeholderError(f"{name} is read from a folder. Choose another name for the upload.")
    folder = named(name).folder if exists(name) else home().folder / "uploads" / base.random_id()
    uploads.unpack(files, folder)
    return define(name, folder, with_models)


def remove(name: str) -> None:
    """Marks and sessions stay, and so does a folder of the user's own."""
    with writing() as db:
        row = _row(db, name)
        _require_unfrozen(db, row)
        row.key, row.pending = None, False
        queries.set_tags(db, row.id, None)
        gone = _collection(row)
        is_shared = any(other.folder == row.folder for other in queries.every(db))
    if gone.is_uploaded and not is_shared:
        shutil.rmtree(gone.folder, ignore_errors=True)


def skipped(collection: Collection) -> list[Skipped]:
    with reading() as db:
        found = [Skipped(*row) for row in queries.problems(db, collection.id)]
    first: dict[str, str] = {}
    for path, image in images_by_path(collection).items():
        if first.setdefault(image, path) != path:
            found.append(Skipped(path, f"the same image as {first[image]}"))
    return sorted(found, key=lambda each: each.file)


def images_by_path(collection: Collection) -> dict[str, str]:
    with reading() as db:
        return queries.readable(db, collection.id)


def files(collection: Collection) -> Files:
    """For finding the images that a table names."""
    images = images_by_path(collection)
    return Files(images, collection.folder, images)


def size(collection: Collection) -> int:
    """In bytes."""
    with reading() as db:
        return queries.size(db, collection.id)


def tags(collection: Collection) -> Tags:
    return _tags(home(), collection)


def some_images(collection: Collection, tag: str | None, most: int | None = None) -> list[str]:
    if tag is None:
        with reading() as db:
            return queries.some_images(db, collection.id, most or collection.images)
    images, known = images_by_path(collection), tags(collection)
    paths = itertools.compress(known.files, known.of(tag) == YES)
    return list(dict.fromkeys(images[path] for path in paths if path in images))[:most]


def is_frozen(collection: Collection) -> bool:
    """A launched study's rankings can be made again only on the same images."""
    with reading() as db:
        return queries.launched_study(db, collection.id) is not None


def _require_same_images(name: str, folder: Path) -> None:
    """A name can follow its folder to a new place or to a copy, but not go to other images."""
    if exists(name) and (old := named(name)).folder != folder and old.folder.is_dir():
        paths = folders.image_paths(folder, apart_from=home().cache)
        known = {path.rpartition("/")[2] for path in images_by_path(old)}
        if known and known.isdisjoint(path.rpartition("/")[2] for path in paths):
            raise BeholderError(f"{name} names the collection in {old.folder}. Choose another.")


def _require_unfrozen(db: Db, row: collection_models.Collection) -> None:
    if study := queries.launched_study(db, row.id):
        raise BeholderError(
            f"{row.name} is frozen for the study {study}. Add its folder under another name."
        )


@functools.lru_cache(maxsize=3)
def _tags(place: Home, collection: Collection) -> Tags:
    with reading() as db:
        none: tuple[str, dict[str, list[str]]] = ("", {})
        facts = dict.fromkeys(queries.readable(db, collection.id), none)
        facts |= {
            path: (flags, classes)
            for path, flags, classes, _ in queries.all_facts(db, collection.id)
        }
        return Tags.unpacked(db.get_one(collection_models.Collection, collection.id).tags, facts)


def _absolute(folder: Path) -> Path:
    return Path(os.path.expanduser(folder)).resolve()  # noqa: PTH111 (Path's own raises on "~x")


def _portable(path: Path) -> str:
    """Relative if it is in the home, so that it holds when the home is moved or restored."""
    return str(path.relative_to(home().folder) if path.is_relative_to(home().folder) else path)


def _row(db: Db, name: str) -> collection_models.Collection:
    row = queries.named(db, names.key(name))
    if row is None:
        there = ", ".join(other.name for other in queries.every(db))
        hint = f"There are: {there}." if there else "Add one first."
        raise BeholderError(f"There is no collection named {name}. {hint}")
    return row


def _collection(row: collection_models.Collection) -> Collection:
    return Collection(
        row.id,
        row.name,
        home().folder / row.folder,
        tuple(map(Model, row.models)),
        row.subset,
        home().folder / row.tags_file if row.tags_file else None,
        Sample(row.sample) if row.sample else None,
        row.pending,
        row.revision,
        row.images,
    )

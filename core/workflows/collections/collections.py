"""Defining, listing and removing collections. Filling them is indexing's job."""

import itertools
import os
import shutil
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from enum import StrEnum
from pathlib import Path
from typing import IO, Literal, TypeAlias

from beholder.core import limits, names
from beholder.core.encoders.models import Model
from beholder.core.errors import BeholderError
from beholder.core.images import folders, identity, uploads
from beholder.core.samples import pets
from beholder.core.tables.matching import Files
from beholder.core.tables.tags import YES, Tags
from beholder.core.workflows.home import Home
from beholder.db import base, collection_models
from beholder.db import collections as queries
from beholder.db.database import Db, Record

PETS_SUBSET = 1_000
COMPARED = 200
"""How many of a collection's images are looked for in a folder that it may have moved to."""

Subset: TypeAlias = int | Literal["as before"] | None
"""The most images that a collection takes from its folder, or None for all."""


class Sample(StrEnum):
    FACES = "faces"
    PETS = "pets"


@dataclass(frozen=True)
class Collection:
    home: Home = field(repr=False, compare=False)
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
    indexing_run: str | None = field(default=None, compare=False)
    """The run that is under way, or that is to go on when the app starts."""

    @property
    def is_uploaded(self) -> bool:
        return self.folder.parent == self.home.folder / "uploads"


@dataclass(frozen=True)
class Skipped:
    file: str
    reason: str


def every(home: Home) -> list[Collection]:
    with home.reading() as db:
        return [_collection(home, row) for row in queries.every(db)]


def named(home: Home, name: str) -> Collection:
    with home.reading() as db:
        return _collection(home, _row(db, name))


def exists(home: Home, name: str) -> bool:
    with home.reading() as db:
        return queries.named(db, names.key(name)) is not None


def define(
    home: Home,
    name: str,
    folder: Path,
    with_models: Sequence[Model] = (),
    subset: Subset = "as before",
    tags_file: Path | None = None,
    sample: Sample | None = None,
    to_a_copy: bool = False,
) -> Collection:
    """Creates the collection, or changes what is given and adds `with_models` to its models.

    A name follows its images to the folder that they were moved to. While the old folder is still
    there, it takes `to_a_copy`.
    """
    name = names.tidy(name, "collection's name", limits.NAME_CHARACTERS)
    folder = _absolute(folder)
    if sample is None:
        require_images(home, folder)
        if exists(home, name) and named(home, name).folder != folder:
            _require_move(named(home, name), folder, to_a_copy)
    with home.writing() as db:
        row = queries.named(db, names.key(name))
        if row is None:
            row = collection_models.Collection(
                name=name, key=names.key(name), models=[], sample=sample
            )
            db.add(row)
        wanted = {*row.models, *with_models} or {Model.CLIP}
        limit = row.subset if subset == "as before" else subset
        if row.id and (wanted, limit) != (set(row.models), row.subset):
            _require_unfrozen(db, row)
        row.models = [model for model in Model.built_in() if model in wanted]
        row.folder, row.pending = _portable(home, folder), True
        row.subset, row.indexing_run = limit, row.indexing_run or base.random_id()
        row.tags_file = _portable(home, tags_file.resolve()) if tags_file else row.tags_file
        db.flush()
        return _collection(home, row)


def require_images(home: Home, folder: Path) -> None:
    if not folder.is_dir():
        raise BeholderError(f"There is no folder {folder}. If it is on a drive, plug that in.")
    if not any(folders.image_paths(folder, apart_from=home.cache)):
        unread = next(folders.picture_paths(folder, apart_from=home.cache), None)
        raise BeholderError(
            f"{folder} holds no images (JPEG, PNG, WebP, HEIC, AVIF, TIFF, GIF, BMP)."
            + (f" Files such as {unread} are not read: save them as JPEGs." if unread else "")
        )


def define_sample(home: Home, sample: Sample) -> Collection:
    root = home.folder / "samples"
    name, folder, subset = {
        Sample.FACES: ("Cartoon faces", root / "faces", None),
        Sample.PETS: ("Oxford pets", root / pets.IMAGES, PETS_SUBSET),
    }[sample]
    if exists(home, name) and named(home, name).sample is not sample:
        raise BeholderError(f"You already have a collection named {name}.")
    return define(home, name, folder, subset=subset, sample=sample)


def upload(
    home: Home, name: str, files: Iterable[tuple[str, IO[bytes]]], with_models: Sequence[Model] = ()
) -> Collection:
    """Starts a collection with the files, or adds them to one that was uploaded before."""
    name = names.tidy(name, "collection's name", limits.NAME_CHARACTERS)
    if exists(home, name) and not named(home, name).is_uploaded:
        raise BeholderError(f"{name} is read from a folder. Choose another name for the upload.")
    folder = (
        named(home, name).folder
        if exists(home, name)
        else home.folder / "uploads" / base.random_id()
    )
    uploads.unpack(files, folder)
    return define(home, name, folder, with_models)


def begin_indexing(collection: Collection) -> Collection:
    """Starts a run. Gives the collection as it is now, for that run to pass to `changing`."""
    with collection.home.writing() as db:
        row = _own_row(db, collection)
        row.pending, row.indexing_run = True, base.random_id()
        return _collection(collection.home, row)


def stop_indexing(collection: Collection) -> None:
    """Ends the run in any process, and keeps it from going on when the app starts."""
    with collection.home.writing() as db:
        if row := db.get(collection_models.Collection, collection.id):
            row.indexing_run = None


@contextmanager
def changing(collection: Collection) -> Iterator[Db]:
    """A transaction for an indexing run. It raises if the collection is no longer that run's."""
    with collection.home.writing() as db:
        row = _own_row(db, collection)
        if row.indexing_run != collection.indexing_run or row.folder != _portable(
            collection.home, collection.folder
        ):
            raise BeholderError(
                f"Indexing {collection.name} ended, as it was stopped, moved or restored from a "
                "backup meanwhile. Refresh it to go on."
            )
        yield db


def remove(collection: Collection) -> None:
    """Removes the collection. Marks and sessions stay, and so does a folder of the user's own."""
    with collection.home.writing() as db:
        row = _own_row(db, collection)
        _require_unfrozen(db, row)
        row.key, row.pending, row.indexing_run = None, False, None
        queries.set_tags(db, row.id, None)
        gone = _collection(collection.home, row)
        is_shared = any(other.folder == row.folder for other in queries.every(db))
    if gone.is_uploaded and not is_shared:
        shutil.rmtree(gone.folder, ignore_errors=True)


def skipped(collection: Collection) -> list[Skipped]:
    with collection.home.reading() as db:
        found = [Skipped(*row) for row in queries.problems(db, collection.id)]
    first: dict[str, str] = {}
    for path, image in images_by_path(collection).items():
        if first.setdefault(image, path) != path:
            found.append(Skipped(path, f"the same image as {first[image]}"))
    return sorted(found, key=lambda each: each.file)


def images_by_path(collection: Collection) -> dict[str, str]:
    with collection.home.reading() as db:
        return queries.readable(db, collection.id)


def files(collection: Collection) -> Files:
    """For finding the images that a table names."""
    images = images_by_path(collection)
    return Files(images, collection.folder, images)


def size(collection: Collection) -> int:
    """In bytes."""
    with collection.home.reading() as db:
        return queries.size(db, collection.id)


def tags(collection: Collection) -> Tags:
    return collection.home.remember("tags", 3, collection, lambda: _tags(collection))


def some_images(collection: Collection, tag: str | None, most: int | None = None) -> list[str]:
    if tag is None:
        with collection.home.reading() as db:
            return queries.some_images(db, collection.id, most or collection.images)
    images, known = images_by_path(collection), tags(collection)
    paths = itertools.compress(known.files, known.of(tag) == YES)
    return list(dict.fromkeys(images[path] for path in paths if path in images))[:most]


def is_frozen(collection: Collection) -> bool:
    """A launched study's rankings can be made again only on the same images."""
    with collection.home.reading() as db:
        return queries.launched_study(db, collection.id) is not None


def _require_move(old: Collection, folder: Path, to_a_copy: bool) -> None:
    """Raises unless the folder has most of the old one's images, or is what is left of them."""
    with old.home.reading() as db:
        own = {
            row.image: row for row in queries.present_files(db, old.id).values() if not row.problem
        }
    is_gone = not any(folders.image_paths(old.folder, apart_from=old.home.cache))
    if own:
        paths = list(folders.image_paths(folder, apart_from=old.home.cache))
        sample = [own[image] for image in sorted(own)[:COMPARED]]  # By hash, and so at random.
        shared = len(own) * _count_in(folder, paths, sample) / len(sample)
        is_rest = is_gone and shared > max(1, len(paths) / 2)
        if (shared > len(own) / 2 or is_rest) and (is_gone or to_a_copy):
            return
    elif is_gone or to_a_copy:
        return
    raise BeholderError(f"{old.name} names the collection in {old.folder}. Choose another name.")


def _count_in(folder: Path, paths: Sequence[str], files: Sequence[Record]) -> int:
    """How many of the files' images the folder holds. In a large one, a name or size must fit."""
    wanted = {key: row.image for row in files for key in (row.image, row.fingerprint) if key}
    own, sizes = {row.path for row in files}, {row.size for row in files}
    own_names = {path.rpartition("/")[2] for path in own}
    found: set[str] = set()
    for path in sorted(paths, key=lambda path: path not in own):
        with suppress(BeholderError, OSError):
            size = folders.stamp(f"{folder}/{path}").size
            if len(paths) <= COMPARED or size in sizes or path.rpartition("/")[2] in own_names:
                found |= {wanted[key] for key in identity.keys(folder / path) & wanted.keys()}
        if len(found) > len(files) / 2:
            break
    return len(found)


def _require_unfrozen(db: Db, row: collection_models.Collection) -> None:
    if study := queries.launched_study(db, row.id):
        raise BeholderError(
            f"{row.name} is frozen for the study {study}. Add its folder under another name."
        )


def _tags(collection: Collection) -> Tags:
    with collection.home.reading() as db:
        none: tuple[str, dict[str, list[str]]] = ("", {})
        facts = dict.fromkeys(queries.readable(db, collection.id), none)
        facts |= {
            path: (flags, classes)
            for path, flags, classes, _ in queries.all_facts(db, collection.id)
        }
        return Tags.unpacked(db.get_one(collection_models.Collection, collection.id).tags, facts)


def _absolute(folder: Path) -> Path:
    return Path(os.path.expanduser(folder)).resolve()  # noqa: PTH111 (Path's own raises on "~x")


def _portable(home: Home, path: Path) -> str:
    """Relative if it is in the home, so that it holds when the home is moved or restored."""
    return str(path.relative_to(home.folder) if path.is_relative_to(home.folder) else path)


def _row(db: Db, name: str) -> collection_models.Collection:
    row = queries.named(db, names.key(name))
    if row is None:
        there = ", ".join(other.name for other in queries.every(db))
        hint = f"There are: {there}." if there else "Add one first."
        raise BeholderError(f"There is no collection named {name}. {hint}")
    return row


def _own_row(db: Db, collection: Collection) -> collection_models.Collection:
    row = db.get(collection_models.Collection, collection.id)
    if row is None or row.key is None:
        raise BeholderError(f"{collection.name} was removed, or a restored backup lacks it.")
    return row


def _collection(home: Home, row: collection_models.Collection) -> Collection:
    return Collection(
        home,
        row.id,
        row.name,
        home.folder / row.folder,
        tuple(map(Model, row.models)),
        row.subset,
        home.folder / row.tags_file if row.tags_file else None,
        Sample(row.sample) if row.sample else None,
        row.pending,
        row.revision,
        row.images,
        row.indexing_run,
    )

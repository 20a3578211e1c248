"""Finding a collection, reading what it holds, and removing it."""

import itertools
import shutil
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from enum import StrEnum
from pathlib import Path

from beholder.core import names
from beholder.core.encoders.models import Model
from beholder.core.errors import BeholderError
from beholder.core.tables.matching import Files
from beholder.core.tables.tags import YES, Tags
from beholder.core.workflows.home import Home
from beholder.db import collection_models
from beholder.db import collections as queries
from beholder.db.database import Db


class Sample(StrEnum):
    FACES = "faces"
    PETS = "pets"


@dataclass(frozen=True)
class Collection:
    home: Home = field(repr=False, compare=False)
    id: int
    uid: str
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
        return [collection_of(home, row) for row in queries.every(db)]


def named(home: Home, name: str) -> Collection:
    with home.reading() as db:
        return collection_of(home, _row(db, name))


def find(home: Home, name: str) -> Collection | None:
    with home.reading() as db:
        row = queries.named(db, names.key(name))
        return collection_of(home, row) if row else None


def with_id(home: Home, collection_id: int) -> Collection:
    """The collection, even if it has been removed."""
    with home.reading() as db:
        return collection_of(home, db.get_one(collection_models.Collection, collection_id))


def exists(home: Home, name: str) -> bool:
    with home.reading() as db:
        return queries.named(db, names.key(name)) is not None


def remove(collection: Collection) -> None:
    """Removes the collection. Marks and sessions stay, and so does a folder of the user's own."""
    with collection.home.writing() as db:
        row = own_row(db, collection)
        if study := queries.launched_study(db, row.id):
            raise BeholderError(f"The study {study} shows {row.name}. Delete the study first.")
        row.key, row.pending, row.indexing_run = None, False, None
        queries.set_tags(db, row.id, None)
        gone = collection_of(collection.home, row)
        is_shared = any(other.folder == row.folder for other in queries.every(db))
    remove_index_files(gone)
    if gone.is_uploaded and not is_shared:
        shutil.rmtree(gone.folder, ignore_errors=True)


def remove_index_files(collection: Collection) -> None:
    for path in collection.home.indexes.glob(f"{collection.uid}-*"):
        with suppress(OSError):  # Windows keeps a file that is mapped.
            path.unlink()


def skipped(collection: Collection, images: Mapping[str, str] | None = None) -> list[Skipped]:
    """The files that are left out. `images` saves reading `images_by_path` again."""
    with collection.home.reading() as db:
        found = [Skipped(*row) for row in queries.problems(db, collection.id)]
    first: dict[str, str] = {}
    for path, image in (images or images_by_path(collection)).items():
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


def _tags(collection: Collection) -> Tags:
    with collection.home.reading() as db:
        none: tuple[str, dict[str, list[str]]] = ("", {})
        facts = dict.fromkeys(queries.readable(db, collection.id), none)
        facts |= {
            path: (flags, classes)
            for path, flags, classes, _ in queries.all_facts(db, collection.id)
        }
        return Tags.unpacked(db.get_one(collection_models.Collection, collection.id).tags, facts)


def portable(home: Home, path: Path) -> str:
    """Relative if it is in the home, so that it holds when the home is moved or restored."""
    return str(path.relative_to(home.folder) if path.is_relative_to(home.folder) else path)


def _row(db: Db, name: str) -> collection_models.Collection:
    row = queries.named(db, names.key(name))
    if row is None:
        there = ", ".join(other.name for other in queries.every(db))
        hint = f"There are: {there}." if there else "Add one first."
        raise BeholderError(f"There is no collection named {name}. {hint}")
    return row


def own_row(db: Db, collection: Collection) -> collection_models.Collection:
    row = db.get(collection_models.Collection, collection.id)
    if row is None or row.key is None:
        raise BeholderError(f"{collection.name} was removed, or a restored backup lacks it.")
    return row


def collection_of(home: Home, row: collection_models.Collection) -> Collection:
    return Collection(
        home,
        row.id,
        row.uid,
        row.name,
        home.folder / row.folder,
        tuple(map(Model.from_stored, row.models)),
        row.subset,
        home.folder / row.tags_file if row.tags_file else None,
        Sample(row.sample) if row.sample else None,
        row.pending,
        row.revision,
        row.images,
        row.indexing_run,
    )

"""Creating a collection or changing what it is to hold. Filling it is indexing's job."""

import os
from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import IO, Literal, TypeAlias

from beholder.core import limits, names
from beholder.core.encoders.models import Model
from beholder.core.errors import BeholderError
from beholder.core.images import folders, identity, uploads
from beholder.core.progress import Report, silent
from beholder.core.samples import pets
from beholder.core.workflows.collections.collections import (
    Collection,
    Sample,
    collection_of,
    find,
    portable,
)
from beholder.core.workflows.home import Home
from beholder.core.workflows.studies import pins
from beholder.db import base, collection_models
from beholder.db import collections as queries
from beholder.db.database import Record

PETS_SUBSET = 1_000
COMPARED = 200
"""How many of a collection's images are looked for in a folder that it may have moved to."""

Subset: TypeAlias = int | Literal["as before"] | None
"""The most images that a collection takes from its folder, or None for all."""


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
    old = find(home, name)
    if sample is None and old and old.folder != folder:
        _require_move(old, folder, to_a_copy)
    # A study may need the new folder before it can be pinned.
    pins.pin_older(home, changing=old if old and old.folder == folder else None)
    with_models = encoders(home, name, with_models, silent)
    with home.writing() as db:
        row = queries.named(db, names.key(name))
        if row is None:
            row = collection_models.Collection(
                name=name, key=names.key(name), models=[], sample=sample
            )
            db.add(row)
        own = map(Model.from_stored, row.models)
        row.models = [model.stored() for model in _in_order([*own, *with_models] or [Model.CLIP])]
        row.folder, row.pending = portable(home, folder), True
        row.subset = row.subset if subset == "as before" else subset
        row.indexing_run = row.indexing_run or base.random_id()
        row.tags_file = portable(home, tags_file.resolve()) if tags_file else row.tags_file
        db.flush()
        return collection_of(home, row)


def encoders(home: Home, name: str, models: Sequence[Model], report: Report) -> list[Model]:
    """The models with their specs: as the collection has stored them, or else looked up now."""
    old = find(home, name)
    own = {model: model for model in old.models} if old else {}
    return [own.get(model) or Model(model).resolved(report) for model in models]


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
    old = find(home, name)
    if old and old.sample is not sample:
        raise BeholderError(f"You already have a collection named {name}.")
    return define(home, name, folder, subset=subset, sample=sample)


def upload(
    home: Home, name: str, files: Iterable[tuple[str, IO[bytes]]], with_models: Sequence[Model] = ()
) -> Collection:
    """Starts a collection with the files, or adds them to one that was uploaded before."""
    name = names.tidy(name, "collection's name", limits.NAME_CHARACTERS)
    old = find(home, name)
    if old and not old.is_uploaded:
        raise BeholderError(f"{name} is read from a folder. Choose another name for the upload.")
    folder = old.folder if old else home.folder / "uploads" / base.random_id()
    uploads.unpack(files, folder)
    return define(home, name, folder, with_models)


def _in_order(models: Sequence[Model]) -> list[Model]:
    """Each once, the built-in ones first. Of two with one name, the earlier stands."""
    return list(dict.fromkeys([*(model for model in Model.built_in() if model in models), *models]))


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


def _absolute(folder: Path) -> Path:
    return Path(os.path.expanduser(folder)).resolve()  # noqa: PTH111 (Path's own raises on "~x")

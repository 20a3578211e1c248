"""Images as people see them: thumbnails, enlargements, names and what is known about them."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from PIL import Image

from beholder.core.errors import BeholderError
from beholder.core.files import written_whole
from beholder.core.images import decoding, identity
from beholder.core.tables.tags import class_tag
from beholder.core.workflows.home import Home
from beholder.db import collection_models
from beholder.db import collections as queries

ENLARGED_SIDE = 1200


@dataclass(frozen=True)
class Picture:
    image: str
    file: str
    tags: tuple[str, ...] = ()
    captions: tuple[str, ...] = ()


def file_names(
    home: Home, images: Sequence[str], collection_id: int | None = None
) -> dict[str, str]:
    """Each image's path in the given collection, or else in any other."""
    with home.reading() as db:
        places = list(queries.places(db, images))
    places.sort(key=lambda place: place.collection_id != collection_id)
    uploaded = {image: f"example-{image[:8]}" for image in images}
    return uploaded | {place.image: place.path for place in reversed(places)}


def described(home: Home, images: Sequence[str], collection_id: int | None = None) -> list[Picture]:
    files = file_names(home, images, collection_id)
    with home.reading() as db:
        facts = {fact.path: fact for fact in queries.facts(db, collection_id or 0, files.values())}
        columns = db.get_one(collection_models.Collection, collection_id).tags if facts else []

    def picture(image: str) -> Picture:
        if fact := facts.get(files[image]):
            flags = (tag for tag, flag in zip(columns, fact.flags, strict=True) if flag == "1")
            classes = (class_tag(c, value) for c, own in fact.classes.items() for value in own)
            return Picture(image, files[image], (*flags, *classes), tuple(fact.captions))
        return Picture(image, files[image])

    return [picture(image) for image in images]


def original(home: Home, image: str) -> Path | None:
    """A file that holds the image now."""
    with home.reading() as db:
        places = [place for place in queries.places(db, [image]) if place.folder]
    paths = [home.folder / place.folder / place.path for place in places]
    for path in [*paths, home.example(image)]:
        with suppress(OSError):
            if holds(home, path, image):
                return path
    return None


def holds(home: Home, path: Path, image: str) -> bool:
    """Whether the file has the image's pixels, whatever its metadata is now."""
    if identity.is_unchanged(path, image):
        return True
    with home.reading() as db:
        known = queries.fingerprints(db, [image]).get(image)
    return identity.fingerprint(path) == known if known else image in identity.earlier_hashes(path)


def best_copy(home: Home, image: str, side: int) -> Image.Image:
    """From the original or, when that is out of reach, from its thumbnail."""
    with suppress(BeholderError):
        if file := original(home, image):
            return decoding.open_picture(file, side)
    return decoding.open_picture(home.thumbnail(image), side)


def keep_thumbnail(home: Home, image: str, encoded: bytes) -> None:
    with written_whole(home.thumbnail(image)) as file:
        file.write(encoded)


def cached_thumbnail(home: Home, image: str) -> bytes | None:
    with suppress(OSError):
        cached = home.thumbnail(image).read_bytes()
        if decoding.is_whole_jpeg(cached):
            return cached
    return None


def thumbnail(home: Home, image: str) -> bytes | None:
    encoded = cached_thumbnail(home, image)
    if encoded is None:
        with suppress(BeholderError, OSError):  # On a full disk it is shown, but not kept.
            encoded = decoding.thumbnail(best_copy(home, image, decoding.THUMBNAIL_SIDE))
            keep_thumbnail(home, image, encoded)
    return encoded


def enlarged(home: Home, image: str) -> bytes | None:
    with suppress(BeholderError):
        return decoding.jpeg(best_copy(home, image, ENLARGED_SIDE), ENLARGED_SIDE)
    return None

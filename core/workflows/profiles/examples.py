"""An image, chosen or uploaded, that starts a concept or joins one."""

import itertools
import tempfile
from pathlib import Path, PureWindowsPath

from beholder.core import limits
from beholder.core.errors import BeholderError
from beholder.core.files import written_whole
from beholder.core.images import decoding, identity
from beholder.core.judgment import Judgment
from beholder.core.workflows.collections import pictures
from beholder.core.workflows.home import Home
from beholder.core.workflows.profiles import marking, profiles
from beholder.db import collections as queries


def keep_upload(home: Home, name: str, content: bytes) -> str:
    """Stores an uploaded example. Gives its image, which may be one that is known already."""
    if len(content) > limits.IMAGE_BYTES:
        raise BeholderError(f"{name} is larger than {limits.IMAGE_BYTES // 10**6} MB.")
    with tempfile.TemporaryDirectory(dir=home.folder, prefix=".") as scratch:
        (path := Path(scratch, "example")).write_bytes(content)
        try:
            picture = decoding.open_picture(path, decoding.THUMBNAIL_SIDE)
        except BeholderError as problem:
            raise BeholderError(f"{name}: {problem}.") from None
        image, fingerprint = identity.file_hash(path), identity.fingerprint(path) or ""
    with home.reading() as db:
        same = queries.with_fingerprints(db, [fingerprint]).get(fingerprint, [image])
    image = image if image in same else same[0]
    with written_whole(home.example(image), precious=True) as file:
        file.write(content)
    if pictures.cached_thumbnail(home, image) is None:
        pictures.keep_thumbnail(home, image, decoding.thumbnail(picture))
    return image


def join(home: Home, user: str, concept: str, image: str) -> None:
    marking.put(home, user, concept, {image: Judgment.RELEVANT}, "example")


def start(home: Home, user: str, image: str, file: str | None = None) -> str:
    """A concept with the image in the place of words. Gives its name."""
    title = f"Like {PureWindowsPath(file or pictures.file_names(home, [image])[image]).name}"
    for name in itertools.chain([title], (f"{title} ({n})" for n in itertools.count(2))):
        if (taken := profiles.find(home, user, name)) is None or taken.example == image:
            break
    with home.writing() as db:
        profiles.profile_row(db, user, name).example = image
    join(home, user, name, image)
    return name

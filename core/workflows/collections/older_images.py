"""Images that were indexed in format 0002, which kept no fingerprints and misread some colours."""

import io
from collections.abc import Mapping
from contextlib import suppress
from functools import cached_property
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from beholder.core.encoders import batches
from beholder.core.encoders.models import Model
from beholder.core.errors import BeholderError
from beholder.core.images import colours, decoding, identity
from beholder.core.progress import Report
from beholder.core.workflows.collections import embeddings, pictures
from beholder.core.workflows.home import Home
from beholder.db import collections as queries

SIDES = (batches.DECODED_SIDE, decoding.THUMBNAIL_SIDE, 2400)
"""Their thumbnails were made while embedding, when first shown, or from the whole picture."""


class Lost:
    """Images whose files changed or went before a fingerprint was taken of them."""

    def __init__(self, home: Home, is_marked: Mapping[str, bool]) -> None:
        self._home, self._is_marked = home, is_marked

    def __contains__(self, image: str) -> bool:
        return image in self._is_marked

    def find(self, file: Path, earlier: str | None) -> str | None:
        """The one that the file holds, if any. `earlier` is the image that its path had."""
        if earlier not in self._is_marked and not self._marked:
            return None
        with suppress(BeholderError, OSError):
            if found := identity.earlier_hashes(file) & self._is_marked.keys():
                return found.pop()
            for side in SIDES:
                own = decoding.thumbnail(decoding.open_picture(file, side, with_profile=False))
                is_near = np.abs(self._outlines - _outline(own)).max(axis=1) <= 3
                for image in (earlier, *(self._marked[n] for n in np.flatnonzero(is_near))):
                    old = image and image in self and pictures.cached_thumbnail(self._home, image)
                    if old and identity.look_alike(old, own):
                        return image
        return None

    @cached_property
    def _marked(self) -> list[str]:
        return [image for image, is_marked in self._is_marked.items() if is_marked]

    @cached_property
    def _outlines(self) -> NDArray[np.int16]:
        thumbnails = (pictures.cached_thumbnail(self._home, image) for image in self._marked)
        return np.array([_outline(each) for each in thumbnails]).reshape(-1, 48)


def decode_anew(home: Home, files: Mapping[str, Path], report: Report) -> None:
    """Replaces the thumbnails and vectors of those images that are now seen in other colours."""
    stale = {image: file for image, file in files.items() if _is_stale(home, image, file)}
    if not stale:
        return
    for model in Model.built_in():
        load = batches.from_files(stale, model, holds=lambda *_: True)  # They were just read.
        cached = stale.keys() - home.vectors(model).missing(list(stale))
        embeddings.embed_images(home, model, list(cached), load, report)
    with home.writing() as db:
        queries.raise_revisions(db)


def _is_stale(home: Home, image: str, file: Path) -> bool:
    with suppress(BeholderError):
        if old := pictures.cached_thumbnail(home, image):
            with decoding.opened(file) as found:
                if not (
                    colours.coding(found) or colours.is_deep(found) or found.has_transparency_data
                ):
                    return False
            own = decoding.thumbnail(decoding.open_picture(file, batches.DECODED_SIDE))
            return not identity.look_alike(old, own)
    return False


def _outline(thumbnail: bytes | None) -> NDArray[np.int16]:
    """A thumbnail as 4 by 4 pixels, to rule out most others quickly."""
    picture = Image.open(io.BytesIO(thumbnail)) if thumbnail else Image.new("RGB", (4, 4))
    return np.asarray(picture.resize((4, 4), Image.Resampling.BOX), np.int16).ravel()

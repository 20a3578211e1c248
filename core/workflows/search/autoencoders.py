"""Which sparse autoencoder serves a collection."""

import functools
import hashlib
import threading
import time
import zipfile
from contextlib import suppress
from pathlib import Path

from beholder.core.encoders.models import Model
from beholder.core.errors import BeholderError
from beholder.core.index.space import Space
from beholder.core.learning.autoencoder import msae
from beholder.core.learning.autoencoder.sae import ACTIVE, SparseAutoencoder
from beholder.core.progress import Report, silent
from beholder.core.workflows.home import Home

FIRST = "the collection's first"
"""Stands for the name in studies that were launched without one."""
RETRY_SECONDS = 600

_making = threading.Lock()
_next_try: dict[Path, float] = {}
_read = functools.lru_cache(maxsize=2)(msae.read)
_load = functools.lru_cache(maxsize=3)(SparseAutoencoder.load)


def autoencoder(
    home: Home, model: Model, space: Space, report: Report = silent, name: str | None = None
) -> SparseAutoencoder:
    """The published one for CLIP when it can be had, and else one trained on the collection.

    A `name`, from a recorded ranking or a launched study, gives that very one.
    """
    choice = home.settings.sae if model is Model.CLIP else "collection"
    file = None if choice in ("published", "collection") else Path(choice)
    fingerprint = hashlib.sha256(space.norms[space.sample].tobytes()).hexdigest()[:12]
    trained = f"trained on the collection ({fingerprint})"
    own = _path(home, f"{model.spec.key}-collection-{fingerprint}")
    # An older Beholder stored here whichever it got first: the published one, or a trained one.
    first = (
        None
        if choice == "collection"
        else _stored(_path(home, f"{model.spec.key}-published-{fingerprint}"))
    )

    if file and name in (FIRST, f"MSAE {file.name}"):
        return _read(file, ACTIVE)  # The name would say so if another number were active.
    if file and name != trained and name in (None, _read(file).name):
        return _read(file)
    if first and (name in (FIRST, first.name) or (name is None and first.name != trained)):
        return first
    wants_published = name.startswith("MSAE") if name else choice == "published"
    if (
        wants_published
        and (published := _published(home, report))
        and name in (None, published.name)
    ):
        return published
    if name not in (None, FIRST, trained):
        raise BeholderError(
            f'The autoencoder "{name}" is no longer at hand. Restore a backup that has it, or '
            "point BEHOLDER_SAE at its checkpoint."
        )
    if first and first.name == trained:
        return first
    return _stored(own) or _train(space, trained, own, report)


def _path(home: Home, stem: str) -> Path:
    return home.cache / "autoencoders" / f"{stem}.npz"


def _stored(path: Path) -> SparseAutoencoder | None:
    with suppress(OSError, EOFError, ValueError, zipfile.BadZipFile):
        return _load(path)
    return None


def _published(home: Home, report: Report) -> SparseAutoencoder | None:
    """After a failure the hub is left alone for a while, so that not every search waits for it."""
    path = _path(home, "msae")
    with _making:
        if not _stored(path) and time.monotonic() >= _next_try.get(path, 0):
            if downloaded := msae.download(report):
                downloaded.save(path)
            else:
                _next_try[path] = time.monotonic() + RETRY_SECONDS
    return _stored(path)


def _train(space: Space, name: str, path: Path, report: Report) -> SparseAutoencoder:
    with _making:
        if not _stored(path):
            report("Preparing stage 6 for this collection", 0, 0)
            from beholder.core.learning.autoencoder.training import train

            train(space.raw(space.sample), name).save(path)
    return _load(path)

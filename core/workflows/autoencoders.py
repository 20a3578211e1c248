"""Which sparse autoencoder serves a collection."""

import functools
import hashlib
import threading
import zipfile
from contextlib import suppress
from pathlib import Path

from core.embedding.models import Model
from core.embedding.space import Space
from core.progress import Report, silent
from core.steering import msae
from core.steering.sae import SparseAutoencoder
from core.workflows.home import home

_making = threading.Lock()
_read = functools.lru_cache(maxsize=1)(msae.read)
_load = functools.lru_cache(maxsize=3)(SparseAutoencoder.load)


def autoencoder(model: Model, space: Space, report: Report = silent) -> SparseAutoencoder:
    """The published one for CLIP when it can be had, and else one trained on the collection.

    A collection keeps the one that it first got, so the hub is asked once.
    """
    choice = home().settings.sae if model is Model.CLIP else "collection"
    if choice not in ("published", "collection"):
        return _read(Path(choice))
    fingerprint = hashlib.sha256(space.norms[space.sample].tobytes()).hexdigest()[:12]
    path = home().cache / "autoencoders" / f"{model}-{choice}-{fingerprint}.npz"
    with _making:
        with suppress(OSError, EOFError, ValueError, zipfile.BadZipFile):
            return _load(path)
        report("Preparing stage 6 for this collection", 0, 0)
        if choice == "published" and (checkpoint := msae.download(report)):
            msae.read(checkpoint).save(path)
        else:
            from core.steering.sae_training import train

            train(space.raw(space.sample), f"trained on the collection ({fingerprint})").save(path)
        return _load(path)

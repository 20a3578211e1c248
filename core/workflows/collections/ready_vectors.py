"""Taking ready vectors into a collection, so that they change no other."""

from collections.abc import Mapping, Sequence

import numpy as np

from beholder.core.encoders.models import Model
from beholder.core.index.cache import CHUNK
from beholder.core.index.ready import ReadyVectors
from beholder.core.workflows.collections import collections, embeddings
from beholder.core.workflows.collections.collections import Collection


def keep(
    collection: Collection, model: Model, ready: ReadyVectors, images: Mapping[str, str]
) -> None:
    """Stores the vectors as the collection's own. `images` is by path.

    Those that proved to be just what the encoder gives fill the gaps of the shared cache instead.
    """
    collections.remove_index_files(collection)
    rows = {images[path]: row for path, row in ready.rows.items() if path in images}
    in_force, every = embeddings.of_collection(collection, model), list(rows)
    own, shared = in_force.caches
    for start in range(0, len(every), CHUNK):
        keys = np.array(every[start : start + CHUNK], object)
        vectors, places = ready.vectors[[rows[key] for key in keys]], in_force.find(keys.tolist())
        known, differs = places >= 0, np.zeros(len(keys), bool)
        differs[known] = (in_force.read(places[known]) != vectors[known]).any(axis=1)
        for cache, chosen in ((shared if ready.is_exact else own, ~known), (own, differs)):
            if chosen.any():
                cache.add(keys[chosen].tolist(), vectors[chosen])


def are_used(collection: Collection, images: Sequence[str]) -> bool:
    """Whether any of the images has a ready vector that is not just what the encoder gives here."""
    own = (embeddings.of_collection(collection, model).caches[0] for model in collection.models)
    return any((cache.find(images) >= 0).any() for cache in own)

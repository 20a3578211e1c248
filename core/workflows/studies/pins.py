"""What a launched study ranks and shows, pinned in a snapshot so that nothing later changes it."""

import json
from collections.abc import Iterator, Mapping, Sequence
from contextlib import AbstractContextManager
from dataclasses import fields
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from beholder.core.attributes.vocabulary import EmbedTexts
from beholder.core.encoders.models import Model
from beholder.core.errors import BeholderError
from beholder.core.index.index import Index
from beholder.core.index.snapshot import Snapshot, packed, unpacked
from beholder.core.index.space import Space
from beholder.core.learning.autoencoder.sae import SparseAutoencoder
from beholder.core.learning.stage import Stage
from beholder.core.names import tidy
from beholder.core.progress import Report, silent
from beholder.core.studies.design import Condition, Design
from beholder.core.vectors import Floats
from beholder.core.workflows.collections import indexes, pictures, snapshots
from beholder.core.workflows.collections.collections import Collection
from beholder.core.workflows.home import Home
from beholder.core.workflows.search import autoencoders
from beholder.core.workflows.search.context import Context, Search
from beholder.db import studies as queries

MOST_PICTURES = 20_000
"""A larger collection's thumbnails would take gigabytes, so are not pinned."""
AUTOENCODER_PARTS = [f.name for f in fields(SparseAutoencoder) if not f.name.startswith("_")]


def autoencoder_name(design: Design, condition: Condition) -> str:
    """The name of the autoencoder that a condition of stage 6 was launched with."""
    return (design.autoencoders or {}).get(condition.name, autoencoders.FIRST)


def written(
    home: Home, design: Design, attributes: Mapping[str, Any], report: Report
) -> AbstractContextManager[str]:
    """Writes a study's snapshot, whose name the block commits. `attributes` are as stored."""
    context = Context(home, Search(design.collection, design.concepts[0]), report)
    context.index = index = indexes.whole(context.collection, report)
    texts = [tidy(concept, "query") for concept in design.concepts]
    texts += [record["text"] for records in attributes.values() for record in records]
    raws = {model: _raw(space) for model, space in index.spaces.items()}
    return snapshots.written(home, index.images, raws, _parts(context, design, texts))


def pin_older(home: Home, report: Report = silent, changing: Collection | None = None) -> None:
    """Pins, from the cache, the studies that an earlier release launched.

    One that cannot be pinned now is left for later, and keeps its collection from `changing`.
    """
    with home.reading() as db:
        studies = queries.unpinned(db)
    for study in studies:
        try:
            _pin(home, study.id, report)
        except (BeholderError, OSError) as problem:
            if changing and changing.id == study.collection_id:
                raise BeholderError(
                    f"{changing.name} cannot change until the study {study.design['name']} has "
                    f"all that it was launched with, or is deleted. {problem}"
                ) from problem


def context(study_id: int, home: Home, search: Search, point: int | None = None) -> Context:
    """A search on what the study pinned. A preview pins nothing."""
    name = _pin(home, study_id, silent)
    return (
        _Pinned(home, search, snapshots.read(home, name), point)
        if name
        else Context(home, search, point=point)
    )


def files(home: Home, name: str) -> dict[str, str]:
    """The path that each of a snapshot's images had at the launch."""
    snapshot = snapshots.read(home, name)
    return dict(zip(snapshot.images, unpacked(snapshot["files"]), strict=True))


def thumbnail(home: Home, name: str, image: str) -> bytes | None:
    snapshot, part = snapshots.read(home, name), f"thumbnail {image}"
    return snapshot[part].tobytes() if part in snapshot else None


class _Pinned(Context):
    def __init__(self, home: Home, search: Search, snapshot: Snapshot, point: int | None) -> None:
        super().__init__(home, search, point=point)
        self._snapshot = snapshot

    @cached_property
    def index(self) -> Index:
        with self.home.locks["pinned", self._snapshot.name]:
            return self.home.remember("pinned", indexes.KEPT, self._snapshot.name, self._index)

    def embed(self, model: Model | None = None) -> EmbedTexts:
        vectors = self._snapshot[f"texts {model or self.models[0]}"]
        texts = unpacked(self._snapshot["texts"])
        return lambda wanted: vectors[list(map(texts.index, wanted))]

    def vocabulary(self, model: Model) -> Floats:
        return self._snapshot[f"vocabulary {model}"]

    def autoencoder(self, model: Model, name: str | None = None) -> SparseAutoencoder:
        number = json.loads(self._snapshot["autoencoders"].item()).get(f"{model} {name}")
        if number is None:  # A ranking from before the pinning may name another.
            return super().autoencoder(model, name)
        if (key := f"autoencoder {number}") not in self.index.derived:
            parts = {part: self._snapshot[f"{key} {part}"] for part in AUTOENCODER_PARTS}
            values: dict[str, Any] = {k: v if v.ndim else v.item() for k, v in parts.items()}
            self.index.derived[key] = SparseAutoencoder(**values)
        return self.index.derived[key]

    def _index(self) -> Index:
        snapshot = self._snapshot
        spaces = {m: Space.of(snapshot.vectors(m), snapshot["sample"]) for m in snapshot.models}
        return Index(snapshot.images, unpacked(snapshot["files"]), spaces)


def _pin(home: Home, study_id: int, report: Report) -> str | None:
    """Gives the name of the study's snapshot, which is written now if it is due."""
    with home.locks["pinning", study_id]:
        with home.reading() as db:
            study = queries.study(db, study_id)
        if study.snapshot or study.state not in queries.LAUNCHED:
            return study.snapshot
        design = Design.model_validate(study.design)
        with written(home, design, study.attributes, report) as name, home.writing() as db:
            return queries.pin(db, study_id, name)


def _parts(
    context: Context, design: Design, texts: Sequence[str]
) -> Iterator[tuple[str, ArrayLike]]:
    index = context.index
    yield from (("files", packed(index.files)), ("sample", context.space.sample))
    yield "texts", packed(texts)
    for model in index.spaces:
        yield f"texts {model}", context.embed(model)(texts)
        yield f"vocabulary {model}", context.vocabulary(model)
    numbers: dict[str, int] = {}
    for number, condition in enumerate(design.conditions):
        model, name = condition.model or context.models[0], autoencoder_name(design, condition)
        if condition.stage is Stage.SAE_FEEDBACK and f"{model} {name}" not in numbers:
            sae = context.autoencoder(model, name)
            numbers |= {f"{model} {name}": number, f"{model} {sae.name}": number}
            yield from ((f"autoencoder {number} {p}", getattr(sae, p)) for p in AUTOENCODER_PARTS)
    yield "autoencoders", json.dumps(numbers)
    for done, image in enumerate(index.images if len(index.images) <= MOST_PICTURES else ()):
        context.report("Keeping the study's pictures", done, len(index.images))
        if encoded := pictures.thumbnail(context.home, image):
            yield f"thumbnail {image}", np.frombuffer(encoded, np.uint8)


def _raw(space: Space) -> Floats:
    """Straight into half precision, as a million vectors leave no room for a full copy."""
    raw = np.empty(space.vectors.shape, np.float16)
    return np.multiply(space.vectors, space.norms[:, None], out=raw)

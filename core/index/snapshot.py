"""Images and their raw vectors, in a file that never changes and is named by its own hash."""

import hashlib
import itertools
import uuid
import zipfile
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from beholder.core.encoders.models import Model
from beholder.core.errors import BeholderError
from beholder.core.files import written_whole
from beholder.core.vectors import Floats

SUFFIX = ".npz"


def write(
    folder: Path,
    images: Sequence[str],
    vectors: Mapping[Model, Floats],
    parts: Iterable[tuple[str, ArrayLike]] = (),
) -> str:
    """Writes a snapshot, with any other named arrays as its `parts`. Gives its name."""
    own: list[tuple[str, ArrayLike]] = [
        ("images", packed(images)),
        ("models", packed([m.stored() for m in vectors])),
    ]
    raws = ((f"vectors {n}", np.asarray(raw, np.float16)) for n, raw in enumerate(vectors.values()))
    unnamed = folder / f".{uuid.uuid4().hex}.partial"
    with written_whole(unnamed, precious=True) as file, zipfile.ZipFile(file, "w") as archive:
        for name, array in itertools.chain(own, raws, parts):
            with archive.open(f"{name}.npy", "w", force_zip64=True) as member:
                np.save(member, array, allow_pickle=False)
    name = _hash(unnamed)
    unnamed.replace(folder / f"{name}{SUFFIX}")
    return name


class Snapshot:
    """A snapshot that has been checked against its name. Its arrays are read when asked for."""

    def __init__(self, folder: Path, name: str) -> None:
        path = folder / f"{name}{SUFFIX}"
        with suppress(FileNotFoundError):
            if _hash(path) == name:
                self.name, self._arrays = name, np.load(path)
                self.images = unpacked(self._arrays["images"])
                self.models = tuple(map(Model.from_stored, unpacked(self._arrays["models"])))
                return
        raise BeholderError(f"{path} is missing or damaged. Copy it back from a backup.")

    def vectors(self, model: Model) -> Floats:
        """The raw vectors, one row an image."""
        return self._arrays[f"vectors {self.models.index(model)}"].astype(np.float32)

    def __getitem__(self, part: str) -> NDArray[Any]:
        return self._arrays[part]

    def __contains__(self, part: str) -> bool:
        return part in self._arrays


def packed(texts: Sequence[str]) -> NDArray[np.uint8]:
    """Texts as one array. None of them holds a null character."""
    return np.frombuffer("\0".join([*texts, ""]).encode(), np.uint8)


def unpacked(array: NDArray[np.uint8]) -> list[str]:
    return str(array.data, "utf-8").split("\0")[:-1]


def _hash(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()

"""A large collection's index in a file that is mapped into memory, and so opens at once.

The file has each model's unit vectors and their lengths, the rows in the order of the images'
hashes, and the images and their files as text. It ends with the number of images and a checksum.
"""

import mmap
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from beholder.core.encoders.models import Model
from beholder.core.files import written_whole
from beholder.core.index.cache import CHUNK
from beholder.core.index.index import Index
from beholder.core.index.snapshot import packed, unpacked
from beholder.core.index.space import Space
from beholder.core.vectors import Floats


def write(
    path: Path, images: list[str], files: list[str], raws: Sequence[Callable[[slice], Floats]]
) -> None:
    """Each of `raws` reads some rows of one model's vectors."""

    def parts() -> Iterator[NDArray[Any]]:
        for read in raws:
            norms = []
            for start in range(0, len(images), CHUNK):
                space = Space.of(read(slice(start, start + CHUNK)))
                norms.append(space.norms)
                yield space.vectors
            yield np.concatenate(norms)
        yield np.argsort(np.array(images, "S")).astype("<u4")
        text = packed(images + files)
        yield np.pad(text, (0, -len(text) % 4))
        yield np.array([len(text), len(images)], "<u4")

    with written_whole(path) as file:
        total = 1
        for part in parts():
            file.write(part.data)
            total += _sum(part.ravel().view("<u4"))
        file.write((total % 2**32).to_bytes(4, "little"))


def read(path: Path, models: Sequence[Model]) -> Index | None:
    """The index, or None if its file is missing or damaged."""
    try:
        with path.open("rb") as file:
            words = np.frombuffer(mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ), "<u4")
        length, count, checksum = words[-3:].tolist()
    except (OSError, ValueError):
        return None
    sizes = [count * each for model in models for each in (model.spec.dimensions, 1)]
    *floats, by_hash, text = np.split(words[:-3], np.cumsum([*sizes, count]))
    with ThreadPoolExecutor() as pool:
        if (1 + sum(pool.map(_sum, np.array_split(words[:-1], 8)))) % 2**32 != checksum:
            return None
    spaces = {
        model: Space(vectors.view("<f4").reshape(count, -1), norms.view("<f4"))
        for model, vectors, norms in zip(models, floats[::2], floats[1::2], strict=True)
    }
    names = unpacked(text.view(np.uint8)[:length])
    return Index(names[:count], names[count:], spaces, by_hash)


def _sum(words: NDArray[np.uint32]) -> int:
    return int(words.sum(dtype=np.uint32))

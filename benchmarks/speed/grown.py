"""A collection of any size, grown from real photos' vectors by mixing and noise.

Its files are stand-ins of a few bytes, and its thumbnails are those of real photos.
"""

import hashlib
import os
from pathlib import Path

import numpy as np

from beholder.core.images import decoding
from beholder.pages.server.served import home
from benchmarks.datasets import folder

SOURCES = ("dog_emotion", "oasis", "stanford_dogs")
QUERY = "a happy dog"
ADD = ("add", "set", "images", "--vectors", "vectors.npz")


def grow(place: Path, size: int) -> list[str]:
    """Writes `images`, `vectors.npz`, and tables of 200 and 1,000 marks. Gives the files."""
    random, stored = np.random.default_rng(0), {s: np.load(folder(s) / "clip.npz") for s in SOURCES}
    photos = [folder(s) / "images" / file for s in SOURCES for file in stored[s]["files"]]
    real = np.concatenate([each["vectors"] for each in stored.values()], dtype=np.float32)
    sources, vectors = random.integers(len(real), size=size), np.empty((size, 512), np.float16)
    for rows in np.array_split(np.arange(size), size // 10_000 + 1):
        mixed = 0.7 * real[sources[rows]] + 0.3 * random.choice(real, len(rows))
        vectors[rows] = mixed + 0.08 * random.standard_normal(mixed.shape, np.float32)
    files = [f"{n // 1000}/{n}.jpg" for n in range(size)]
    np.savez(place / "vectors.npz", files=files, vectors=vectors)

    (place / "thumbnails").mkdir()
    for number, photo in enumerate(photos[:size]):
        small = decoding.thumbnail(decoding.open_picture(photo, decoding.THUMBNAIL_SIDE))
        (place / "thumbnails" / f"{number}.jpg").write_bytes(small)
    for number, file in enumerate(files):
        path = place / "images" / file
        thumbnail = home().thumbnail(hashlib.sha256(file.encode()).hexdigest())
        for each in (path, thumbnail):
            each.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(file)
        os.link(place / "thumbnails" / f"{number % len(photos)}.jpg", thumbnail)

    is_happy = np.array([photo.parent.name == "happy" for photo in photos])[sources]
    for count in (200, 1000):
        lines = (f"{files[n]},{is_happy[n]}\n" for n in random.permutation(size)[:count])
        (place / f"{count}.csv").write_text("file,mark\n" + "".join(lines))
    os.sync()
    return files

"""Embeddings that were computed elsewhere: an .npz file, or clip-retrieval's output folder."""

import zipfile
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from beholder.core.encoders import batches, engines
from beholder.core.encoders.models import Model
from beholder.core.encoders.pixels import Pixels, pixels
from beholder.core.errors import BeholderError
from beholder.core.images import decoding
from beholder.core.progress import Report, silent
from beholder.core.tables.matching import Files
from beholder.core.tables.reading import counted_rows
from beholder.core.vectors import Floats, unit

PROBES, MOST_TRIED = 8, 1_000
SAME_MODEL = 0.9
EXACT = 0.99
"""The cosine that two engines of one encoder reach."""


@dataclass(frozen=True, eq=False)
class ReadyVectors:
    name: str
    rows: Mapping[str, int]
    """By path in the collection."""
    vectors: Floats
    notices: tuple[str, ...] = ()
    """Of the rows that were left out, and of a check that could not be made."""
    is_exact: bool = False
    """All that were checked are what Beholder would have got itself."""


def read_vectors(path: Path, model: Model, files: Files) -> ReadyVectors:
    written, vectors = _clip_retrieval(path) if path.is_dir() else _npz(path)
    expected = (len(written), model.spec.dimensions)
    if vectors.shape != expected:
        raise BeholderError(
            f"{path.name} holds vectors of shape {vectors.shape}, but {len(written):,} files and "
            f"the model {model} need {expected}."
        )
    # By its bits, as arithmetic on float16 is slow. Infinity and NaN are the largest.
    largest = (vectors.view(np.uint16) & 0x7FFF).max(axis=1, initial=0)
    for row in np.flatnonzero((largest == 0) | (largest >= 0x7C00))[:1]:
        raise BeholderError(f"{path.name}: the vector of {written[row]} is zero or not finite.")
    matches, absent = files.match(written, path.parent), []
    rows: dict[str, int] = {}
    for row, name in enumerate(written):
        try:
            file = matches.find(name)
        except BeholderError as doubt:
            raise BeholderError(f"{path.name}, row {row + 1}: {doubt}") from None
        if file is None:
            absent.append(row + 1)
        elif (first := rows.setdefault(file, row)) != row and any(vectors[first] != vectors[row]):
            raise BeholderError(
                f"{path.name} has two different vectors for {file}: rows {first + 1} and {row + 1}."
            )
    if not rows:
        why = matches.why_not(written[0]) if written else ""
        raise BeholderError(f"{path.name} names none of the folder's images. {why}".strip())
    left_out = f"{path.name}: Left out {counted_rows(absent, 'about other images', 'row')}."
    return ReadyVectors(path.name, rows, vectors, (left_out,) if absent else ())


def checked(
    ready: ReadyVectors, model: Model, folder: Path, device: str | None, report: Report = silent
) -> ReadyVectors:
    """Refuses vectors that the encoder does not give, by embedding a few of the images.

    Vectors that were scaled to length 1, as clip-retrieval's are, get the encoder's length back.
    """
    inputs = _probes(ready, model, folder)
    try:
        if not inputs:
            raise BeholderError("The images cannot be read.")
        own = engines.for_images(model, device, report).images(list(inputs.values()))
    except BeholderError as why:
        notice = (
            f"{ready.name} could not be checked, so its vectors serve this collection alone. {why}"
        )
        return replace(ready, notices=(*ready.notices, notice))
    theirs = ready.vectors[list(inputs)].astype(np.float32)
    cosines = unit(own) @ unit(theirs).T
    same = cosines.diagonal()
    # Similar pictures have high cosines too, so each vector must also fit its own picture best.
    fits = (same >= SAME_MODEL) & (same >= cosines.max(axis=0) - 0.01)
    if fits.mean() < 0.75:
        raise BeholderError(
            f"{ready.name} does not hold {model.title}'s vectors of these images: "
            f"{(~fits).sum()} of {len(fits)} that were tried differ from its own. Check --model, "
            "and that the rows match the files. For CLIP, run clip-retrieval with "
            "--clip_model ViT-B/16."
        )
    length = float(np.linalg.norm(own) / np.linalg.norm(theirs))
    vectors = ready.vectors if abs(length - 1) < 0.05 else ready.vectors * length
    return replace(ready, vectors=vectors, is_exact=bool(same.min() >= EXACT))


def _probes(ready: ReadyVectors, model: Model, folder: Path) -> dict[int, Pixels]:
    """A few of the images that can be read, from all over the file, by row."""
    files, found = list(ready.rows), {}
    for at in np.random.default_rng(0).permutation(len(files))[:MOST_TRIED]:
        with suppress(BeholderError):
            picture = decoding.open_picture(folder / files[at], batches.decoded_side(model))
            found[ready.rows[files[at]]] = pixels(picture, model)
        if len(found) == PROBES:
            break
    return found


def _npz(path: Path) -> tuple[list[str], Floats]:
    try:
        with np.load(path) as stored:
            files = stored["files"].astype(str).ravel().tolist()
            return files, stored["vectors"].astype(np.float16, copy=False)
    except (OSError, EOFError, KeyError, TypeError, ValueError, zipfile.BadZipFile) as error:
        raise BeholderError(
            f"{path} cannot be read as an .npz file with the arrays `files` and `vectors`."
        ) from error


def _clip_retrieval(folder: Path) -> tuple[list[str], Floats]:
    from pyarrow import parquet

    files, parts = [], []
    try:
        for part in sorted(folder.glob("img_emb/img_emb_*.npy")):
            table = folder / "metadata" / f"{part.stem.replace('img_emb', 'metadata')}.parquet"
            files += parquet.read_table(table)["image_path"].cast("string").to_pylist()
            parts.append(np.load(part))
            if len(files) != sum(map(len, parts)):
                raise BeholderError(f"{part.name} and {table.name} differ in length.")
        return [file or "" for file in files], np.concatenate(parts, dtype=np.float16)
    except (OSError, EOFError, KeyError, TypeError, ValueError) as error:
        raise BeholderError(
            f"{folder} cannot be read as clip-retrieval's output: img_emb/img_emb_N.npy, and "
            "metadata/metadata_N.parquet with the column `image_path`."
        ) from error

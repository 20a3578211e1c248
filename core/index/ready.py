"""Embeddings that were computed elsewhere: an .npz file, or clip-retrieval's output folder."""

import zipfile
from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from beholder.core.encoders import batches, engines
from beholder.core.encoders.models import Model
from beholder.core.encoders.pixels import pixels
from beholder.core.errors import BeholderError
from beholder.core.images import decoding
from beholder.core.tables.matching import Files
from beholder.core.tables.reading import counted_rows
from beholder.core.vectors import Floats, unit

PROBES = 5
SAME_MODEL = 0.9


@dataclass(frozen=True, eq=False)
class ReadyVectors:
    rows: Mapping[str, int]
    """By path in the collection."""
    vectors: Floats
    notices: tuple[str, ...] = ()
    """Of the rows that were left out."""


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
    return ReadyVectors(rows, vectors, (left_out,) if absent else ())


def checked(ready: ReadyVectors, model: Model, folder: Path, device: str | None) -> ReadyVectors:
    """For clip-retrieval's vectors, by embedding a few of the images.

    Its default model is another with as many dimensions, and it scales vectors to length 1.
    """
    inputs = {}
    for file, row in ready.rows.items():
        try:
            inputs[row] = pixels(decoding.open_picture(folder / file, batches.DECODED_SIDE), model)
        except BeholderError:
            continue
        if len(inputs) == PROBES:
            break
    if not inputs:
        raise BeholderError("None of the images that the vectors are for can be read.")
    own = engines.for_images(model, device).images(list(inputs.values()))
    theirs = ready.vectors[list(inputs)].astype(np.float32)
    if (cosine := np.median((unit(own) * unit(theirs)).sum(axis=1))) < SAME_MODEL:
        raise BeholderError(
            f"These are not {model.spec.title}'s vectors of these images: their cosine with its "
            f"own is {cosine:.2f}. For CLIP, run clip-retrieval with --clip_model ViT-B/16."
        )
    length = float(np.linalg.norm(own) / np.linalg.norm(theirs))
    return replace(ready, vectors=ready.vectors * length)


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

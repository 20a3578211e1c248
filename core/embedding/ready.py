"""Embeddings that were computed elsewhere."""

import zipfile
from pathlib import Path

import numpy as np

from core.embedding.models import Model
from core.errors import BeholderError
from core.vectors import Floats


def read_vectors(path: Path, model: Model) -> tuple[list[str], Floats]:
    """The arrays `files` and `vectors` of an .npz file."""
    try:
        with np.load(path) as stored:
            files, vectors = stored["files"].astype(str), stored["vectors"].astype(np.float16)
    except (OSError, EOFError, KeyError, TypeError, ValueError, zipfile.BadZipFile) as error:
        raise BeholderError(
            f"{path} cannot be read as an .npz file with the arrays `files` and `vectors`."
        ) from error
    expected = (files.size, model.spec.dimensions)
    if files.ndim != 1 or vectors.shape != expected:
        raise BeholderError(
            f"{path.name} holds vectors of shape {vectors.shape}, but {files.size:,} files and "
            f"the model {model} need {expected}."
        )
    broken = ~np.isfinite(vectors).all(axis=1) | ~vectors.any(axis=1)
    if broken.any():
        raise BeholderError(f"{path.name}: the vector of {files[broken][0]} is zero or not finite.")
    return files.tolist(), vectors

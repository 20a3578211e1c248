"""The published MSAE checkpoint for CLIP ViT-B/16 (Zaigrajew, Baniecki and Biecek, 2025)."""

import pickle
from fnmatch import fnmatch
from pathlib import Path
from typing import Any

import numpy as np

from core.embedding import hub
from core.embedding.models import Model
from core.errors import BeholderError
from core.progress import Report
from core.steering.sae import SparseAutoencoder

REPOSITORY = "WolodjaZ/MSAE"
CHECKPOINT = "ViT-B_16/centered/4096_512_TopKReLU_64_*.pth"


def download(report: Report) -> Path | None:
    """The checkpoint, if it can be had."""
    try:
        name = min(name for name in hub.listing(REPOSITORY) if fnmatch(name, CHECKPOINT))
        return hub.download(REPOSITORY, name, "the MSAE checkpoint", report)
    except Exception:  # The hub's transports share no base class.
        return None


def read(path: Path) -> SparseAutoencoder:
    import torch
    from numpy._core.multiarray import scalar

    # The checkpoint's `target_norm` is a NumPy scalar, pickled under NumPy 1's module name.
    numpy_scalar: list[Any] = [scalar, (scalar, "numpy.core.multiarray.scalar"), np.dtype]
    try:
        with torch.serialization.safe_globals([*numpy_scalar, np.dtypes.Float64DType]):
            checkpoint = torch.load(path, map_location="cpu", weights_only=True)
        model = checkpoint["model"]
        sae = SparseAutoencoder(
            f"MSAE {path.name}",
            np.asarray(checkpoint["mean_center"], np.float32),
            float(checkpoint["scaling_factor"]),
            *(model[p].float().numpy() for p in ("pre_bias", "encoder", "latent_bias", "decoder")),
        )
    except (OSError, EOFError, LookupError, RuntimeError, pickle.UnpicklingError) as error:
        raise BeholderError(f"{path} cannot be read as an MSAE checkpoint.") from error
    if len(sae.centre) != Model.CLIP.spec.dimensions:
        raise BeholderError(f"{path.name} was not trained on {Model.CLIP.spec.title}.")
    return sae

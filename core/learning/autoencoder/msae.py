"""The published MSAE checkpoint for CLIP ViT-B/16 (Zaigrajew, Baniecki and Biecek, 2025)."""

import pickle
import re
from dataclasses import replace
from fnmatch import fnmatch
from pathlib import Path
from typing import Any

import numpy as np

from beholder.core.encoders import hub
from beholder.core.encoders.models import Model
from beholder.core.errors import BeholderError
from beholder.core.learning.autoencoder.sae import ACTIVE, SparseAutoencoder
from beholder.core.progress import Report

REPOSITORY = "WolodjaZ/MSAE"
CHECKPOINT = "ViT-B_16/centered/4096_512_TopKReLU_64_*.pth"


def download(report: Report) -> SparseAutoencoder | None:
    """The published autoencoder, if it can be had and read."""
    try:
        name = min(name for name in hub.listing(REPOSITORY) if fnmatch(name, CHECKPOINT))
        return read(hub.download(REPOSITORY, name, "the MSAE checkpoint", report))
    except Exception:  # The hub's transports share no base class.
        return None


def read(path: Path, active: int | None = None) -> SparseAutoencoder:
    """Loads a checkpoint, with as many active latents as its name says, or as `active`."""
    import torch
    from numpy._core.multiarray import scalar

    active = active or _active(path.name)
    # The checkpoint's `target_norm` is a NumPy scalar, pickled under NumPy 1's module name.
    numpy_scalar: list[Any] = [scalar, (scalar, "numpy.core.multiarray.scalar"), np.dtype]
    try:
        with torch.serialization.safe_globals([*numpy_scalar, np.dtypes.Float64DType]):
            checkpoint = torch.load(path, map_location="cpu", weights_only=True)
        model = checkpoint["model"]
        sae = SparseAutoencoder(
            f"MSAE {path.name}" + f", top {active}" * (active != ACTIVE),
            np.asarray(checkpoint["mean_center"], np.float32),
            float(checkpoint["scaling_factor"]),
            *(model[p].float().numpy() for p in ("pre_bias", "encoder", "latent_bias", "decoder")),
        )
        sae = replace(sae, active=active)
    except (OSError, EOFError, LookupError, RuntimeError, pickle.UnpicklingError) as error:
        raise BeholderError(f"{path} cannot be read as an MSAE checkpoint.") from error
    if len(sae.centre) != Model.CLIP.spec.dimensions:
        raise BeholderError(f"{path.name} was not trained on {Model.CLIP.spec.title}.")
    return sae


def _active(name: str) -> int:
    """MSAE keeps a checkpoint's settings only in its name.

    That is LATENTS_INPUTS_ACTIVATION_[NESTING_]TIED_NORMALISED_CAP_…, unless it was renamed.
    """
    if not re.match(r"\d+_\d+_[A-Za-z]", name):
        return ACTIVE
    known = re.match(
        r"(\d+)_\d+_(?:TopKReLU_([1-9]\d*)|ReLU_\d+)_(?:[UR]W_)?False_False_0\.0", name
    )
    if known is None:
        raise BeholderError(
            f"By its name, {name} is not a TopKReLU or ReLU autoencoder without tied weights, "
            "normalisation and a soft cap. Beholder runs no other kind."
        )
    return min(int(known[1]), int(known[2] or known[1]))

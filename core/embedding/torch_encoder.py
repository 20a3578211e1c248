"""A model on torch, on the best device at hand. Importing this costs seconds."""

import importlib.util
import logging
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import open_clip
import torch
from safetensors.torch import load_file

from core.embedding.hub import WEIGHTS
from core.embedding.models import Model
from core.embedding.pixels import Pixels
from core.errors import BeholderError
from core.vectors import Floats


def best_device() -> torch.device:
    if torch.cuda.is_available():
        return torch.device("cuda")
    return torch.device("mps" if torch.backends.mps.is_available() else "cpu")


def image_precision(device: torch.device) -> torch.dtype:
    """Half precision where the hardware has it; emulating it is slower than fp32."""
    if device.type != "cpu":
        return torch.float16
    abilities = torch.cpu.get_capabilities()
    native = any(abilities.get(name) for name in ("avx512_bf16", "amx_bf16", "bf16"))
    return torch.bfloat16 if native else torch.float32


class TorchEncoder:
    def __init__(self, model: Model, files: dict[str, Path], device: str | None = None) -> None:
        self._tokenize = _tokenizer(model, files)
        try:
            self._device = torch.device(device) if device else best_device()
            torch.empty(0, device=self._device)
        except (RuntimeError, AssertionError) as error:
            raise BeholderError(f"The device {device!r} cannot be used: {error}") from error
        self._precision = image_precision(self._device)
        self._net = _network(model, files[WEIGHTS]).to(self._device).eval()
        self._net.visual.to(self._precision)
        self._colours = 255 * torch.tensor(model.spec.colours, device=self._device)
        self.batch_size = 8 if self._device.type == "cpu" else 128

    @torch.inference_mode()
    def images(self, pixels: Sequence[Pixels]) -> Floats:
        mean, deviation = self._colours
        batch = (torch.from_numpy(np.stack(pixels)).to(self._device) - mean) / deviation
        planes = batch.permute(0, 3, 1, 2).contiguous().to(self._precision)
        return np.asarray(self._net.encode_image(planes).float().cpu())

    @torch.inference_mode()
    def texts(self, texts: Sequence[str]) -> Floats:
        return np.asarray(self._net.encode_text(self._tokenize(list(texts)).to(self._device)).cpu())

    def reads_whole(self, text: str) -> bool:
        return bool(self._tokenize([text])[0, -1] == 0)


def _network(model: Model, weights: Path) -> open_clip.CLIP:
    # Built empty: random initial weights take seconds, and open_clip would warn about them.
    logging.getLogger("open_clip").setLevel(logging.ERROR)
    with torch.device("meta"):
        net = open_clip.create_model(model.spec.architecture, device="meta")
    net.load_state_dict({name: w.float() for name, w in load_file(weights).items()}, assign=True)
    if isinstance(net, open_clip.CLIP):
        net.attn_mask = torch.full(net.attn_mask.shape, -torch.inf).triu(1)
    return net


def _tokenizer(model: Model, files: dict[str, Path]) -> open_clip.SimpleTokenizer:
    if model is Model.CLIP:
        return open_clip.get_tokenizer(model.spec.architecture)
    if importlib.util.find_spec("transformers") is None:
        raise BeholderError(
            f'{model.spec.title} needs an extra: in the checkout, pip install ".[siglip2]"'
        )
    text = open_clip.get_model_config(model.spec.architecture)["text_cfg"]
    return open_clip.tokenizer.HFTokenizer(
        str(files["tokenizer.json"].parent), text["context_length"], **text["tokenizer_kwargs"]
    )

"""A model on torch, on the best device at hand. Importing this costs seconds."""

import importlib.util
import logging
import threading
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

import numpy as np
import open_clip
import torch
from safetensors.torch import load_file

from beholder.core.encoders.hub import WEIGHTS
from beholder.core.encoders.models import Model
from beholder.core.encoders.pixels import Pixels
from beholder.core.errors import BeholderError
from beholder.core.vectors import Floats

# Two threads that use Apple's GPU at once abort the process, even with different models.
_one_at_a_time = threading.Lock()


def best_device() -> torch.device:
    """A GPU that works, or else the CPU."""
    for name, backend in (("cuda", torch.cuda), ("mps", torch.backends.mps)):
        if backend.is_available():
            with suppress(RuntimeError):
                return _tried(name)
    return torch.device("cpu")


def _tried(name: str) -> torch.device:
    """Runs a kernel, as a GPU that is too old for this build of torch still counts as available."""
    with _one_at_a_time:
        torch.ones(1, device=name).add(1).cpu()
    return torch.device(name)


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
            self._device = _tried(device) if device else best_device()
        except (RuntimeError, AssertionError) as error:
            raise BeholderError(f"The device {device!r} cannot be used: {error}") from error
        self._precision = image_precision(self._device)
        self._net = _network(model, files[WEIGHTS]).eval()
        with _one_at_a_time:
            self._net.to(self._device).visual.to(self._precision)
            self._colours = 255 * torch.tensor(model.spec.colours, device=self._device)
        self.batch_size = 8 if self._device.type == "cpu" else 128

    @torch.inference_mode()
    def images(self, pixels: Sequence[Pixels]) -> Floats:
        with _one_at_a_time:
            mean, deviation = self._colours
            batch = (torch.from_numpy(np.stack(pixels)).to(self._device) - mean) / deviation
            planes = batch.permute(0, 3, 1, 2).contiguous().to(self._precision)
            return np.asarray(self._net.encode_image(planes).float().cpu())

    @torch.inference_mode()
    def texts(self, texts: Sequence[str]) -> Floats:
        with _one_at_a_time:
            tokens = self._tokenize(list(texts)).to(self._device)
            return np.asarray(self._net.encode_text(tokens).cpu())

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

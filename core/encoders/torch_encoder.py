"""A model on torch, on the best device at hand. Importing this costs seconds."""

import importlib.util
import logging
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

import numpy as np
import open_clip
import torch
from safetensors.torch import load_file

from beholder.core.encoders import hub
from beholder.core.encoders.models import Model
from beholder.core.encoders.pixels import Pixels
from beholder.core.errors import BeholderError
from beholder.core.images.identity import file_hash
from beholder.core.progress import silent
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
        try:
            self._device = _tried(device) if device else best_device()
        except (RuntimeError, AssertionError) as error:
            raise BeholderError(f"The device {device!r} cannot be used: {error}") from error
        self._precision = image_precision(self._device)
        with _loading(model):
            self._tokenize = _tokenizer(model, files)
            self._net = _network(model, files).eval()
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
            return np.asarray(self._net.encode_image(planes, normalize=False).float().cpu())

    @torch.inference_mode()
    def texts(self, texts: Sequence[str]) -> Floats:
        with _one_at_a_time:
            tokens = self._tokenize(list(texts)).to(self._device)
            return np.asarray(self._net.encode_text(tokens, normalize=False).cpu())

    def reads_whole(self, text: str) -> bool:
        return not torch.equal(*self._tokenize([text, f"{text} a"]))


def _network(model: Model, files: dict[str, Path]) -> open_clip.CLIP:
    spec, weights = model.spec, files[model.spec.weights]
    if model in Model.built_in():  # Built empty, as random initial weights take seconds.
        with torch.device("meta"):
            net = open_clip.create_model(spec.architecture, device="meta")
        net.load_state_dict({k: w.float() for k, w in load_file(weights).items()}, assign=True)
        if isinstance(net, open_clip.CLIP):
            net.attn_mask = torch.full(net.attn_mask.shape, -torch.inf).triu(1)
        return net
    if file_hash(weights) != spec.sha256:
        raise BeholderError(
            f"{weights} is damaged, or {spec.repository} has had other weights since these vectors "
            "were made. Put the earlier file back, or add the images under another name."
        )
    with torch.random.fork_rng(devices=[]):
        net = open_clip.create_model(
            _source(model, files), load_weights=False, pretrained_text=False
        )
    open_clip.load_checkpoint(net, str(weights))
    return net


def _tokenizer(model: Model, files: dict[str, Path]) -> open_clip.SimpleTokenizer:
    text = open_clip.get_model_config(_source(model, files)).get("text_cfg", {})
    if not (repository := text.get("hf_tokenizer_name")):
        return open_clip.get_tokenizer(_source(model, files))
    if importlib.util.find_spec("transformers") is None:
        raise BeholderError(
            f'{model.title} needs an extra: in the checkout, pip install ".[siglip2]"'
        )
    # Given a repository, transformers asks it for a config.json, which many lack.
    with suppress(BeholderError):
        found = [hub.first_of(repository, [name], model.title, silent) for name in hub.TOKENIZER]
        repository = str(found[0].parent)
    options = text.get("tokenizer_kwargs", {}) | {"trust_remote_code": False}
    return open_clip.tokenizer.HFTokenizer(
        repository,
        text.get("context_length", 77),
        tokenizer_mode=text.get("tokenizer_mode"),
        **options,
    )


def _source(model: Model, files: dict[str, Path]) -> str:
    """What open_clip finds the network's settings by."""
    return model.spec.architecture or f"local-dir:{files[hub.CONFIG].parent}"


@contextmanager
def _loading(model: Model) -> Iterator[None]:
    """Words open_clip's failures, and drops its warning that no weights are loaded yet."""

    def is_error(record: logging.LogRecord) -> bool:
        return record.levelno >= logging.ERROR

    (logger := logging.getLogger("open_clip.factory")).addFilter(is_error)
    try:
        yield
    except BeholderError:
        raise
    except Exception as error:  # A repository's files can be wrong in any way.
        cause = " ".join(str(error).split())[:200]
        raise BeholderError(f"open_clip cannot load {model.title}: {cause}") from error
    finally:
        logger.removeFilter(is_error)

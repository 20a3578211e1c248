"""Which engine runs a model. Each is loaded once a process, and gives raw vectors."""

import functools
import platform
import shutil
import threading
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any, Protocol, TypeVar

from beholder.core.encoders import hub
from beholder.core.encoders.models import Model
from beholder.core.progress import Report, silent
from beholder.core.vectors import Floats

if TYPE_CHECKING:
    from beholder.core.encoders.pixels import Pixels
    from beholder.core.encoders.torch_encoder import TorchEncoder

Engine = TypeVar("Engine")
_loaded: dict[object, Any] = {}
_loading = threading.RLock()


class ImageEncoder(Protocol):
    batch_size: int

    def images(self, pixels: Sequence["Pixels"]) -> Floats: ...


class TextEncoder(Protocol):
    def texts(self, texts: Sequence[str]) -> Floats: ...

    def reads_whole(self, text: str) -> bool:
        """Whether `text` fits in the model's context."""


def for_images(
    model: Model, device: str | None, report: Report = silent, allows_int8: bool = True
) -> ImageEncoder:
    if model != Model.CLIP or not allows_int8 or not _is_x86_cpu(device):
        return _torch(model, device, report)
    from beholder.core.encoders.clip_int8 import Int8Encoder

    return _once("int8", model, report, lambda files: Int8Encoder(files[hub.WEIGHTS]))


def for_texts(model: Model, device: str | None, report: Report = silent) -> TextEncoder:
    if model != Model.CLIP:
        return _torch(model, device, report)
    from beholder.core.encoders.clip_text import ClipText

    return _once("text", model, report, ClipText)


def _torch(model: Model, device: str | None, report: Report) -> "TorchEncoder":
    def load(files: Any) -> "TorchEncoder":
        from beholder.core.encoders.torch_encoder import TorchEncoder

        return TorchEncoder(model, files, device)

    return _once((model.spec.key, device), model, report, load)


def _once(key: object, model: Model, report: Report, load: Callable[[Any], Engine]) -> Engine:
    if key not in _loaded:
        report(f"Loading {model.title}", 0, 0)
        with _loading:
            if key not in _loaded:
                files = hub.model_files(model, report)
                report(f"Loading {model.title}", 0, 0)
                _loaded[key] = load(files)
    return _loaded[key]


@functools.cache
def _is_x86_cpu(device: str | None) -> bool:
    if platform.machine() not in ("x86_64", "AMD64"):
        return False
    # Asking torch for a GPU takes seconds, so it is asked only where a driver's tool is installed.
    if device is None and any(map(shutil.which, ("nvidia-smi", "rocm-smi"))):
        from beholder.core.encoders.torch_encoder import best_device

        return best_device().type == "cpu"
    return device in (None, "cpu")

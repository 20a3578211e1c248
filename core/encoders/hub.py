"""Files from the Hugging Face hub, which is asked only for what is not yet on disk."""

import io
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from beholder.core.encoders.models import Model
from beholder.core.errors import BeholderError
from beholder.core.progress import Report, silent

WEIGHTS, OLDER_WEIGHTS = "open_clip_model.safetensors", "open_clip_pytorch_model.bin"
CONFIG = "open_clip_config.json"
TOKENIZER = ("tokenizer.json", "tokenizer_config.json", "special_tokens_map.json")

_one_at_a_time = threading.Lock()


def on_disk(repository: str, name: str) -> Path | None:
    from huggingface_hub import try_to_load_from_cache

    found = try_to_load_from_cache(repository, name)
    return Path(found) if isinstance(found, str) else None


def listing(repository: str) -> list[str]:
    from huggingface_hub import model_info

    with _asking():
        return [file.rfilename for file in model_info(repository, timeout=5).siblings or []]


def download(repository: str, name: str, title: str, report: Report) -> Path:
    from huggingface_hub import hf_hub_download
    from tqdm import tqdm

    class Reporting(tqdm):  # type: ignore[misc]
        def __init__(self, *args: Any, **options: Any) -> None:
            super().__init__(*args, **options | {"file": io.StringIO(), "disable": False})

        def update(self, n: float = 1) -> None:
            # `report` raises to stop the job. In `display`, that would leave tqdm's lock held.
            super().update(n)
            report(f"Downloading {title} (MB)", int(self.n) >> 20, int(self.total or 0) >> 20)

    with _asking():
        return Path(str(hf_hub_download(repository, name, tqdm_class=Reporting)))


def first_of(repository: str, names: Sequence[str], title: str, report: Report) -> Path:
    """The first of the files that is on disk, or else the first that the repository has."""
    from huggingface_hub import errors

    if found := next(filter(None, (on_disk(repository, name) for name in names)), None):
        return found
    try:
        for name in names:
            with suppress(errors.RemoteEntryNotFoundError):
                return download(repository, name, title, report)
    except errors.RepositoryNotFoundError as error:
        raise BeholderError(f"huggingface.co has no public model {repository}.") from error
    except Exception as error:  # The hub's transports share no base class.
        raise BeholderError(
            f"Could not download {title} from huggingface.co ({type(error).__name__}). "
            "Check your connection, proxy (HTTPS_PROXY) and free disk space, then try again. "
            f"On a machine that stays offline, run `hf download {repository}` elsewhere, "
            "copy that machine's Hugging Face cache here, and point HF_HOME at it."
        ) from error
    raise BeholderError(f"{repository} has no {names[0]}, so is not an open_clip model.")


def is_downloaded(model: Model) -> bool:
    return all(on_disk(model.spec.repository, name) for name in _needed(model))


def model_files(model: Model, report: Report = silent) -> dict[str, Path]:
    spec = model.spec
    return {name: first_of(spec.repository, [name], spec.title, report) for name in _needed(model)}


@contextmanager
def _asking() -> Iterator[None]:
    """Turns usage reports off for the block, and Xet, whose downloads cannot be stopped."""
    from huggingface_hub import constants

    with _one_at_a_time:
        before = constants.HF_HUB_DISABLE_TELEMETRY, constants.HF_HUB_DISABLE_XET
        constants.HF_HUB_DISABLE_TELEMETRY = constants.HF_HUB_DISABLE_XET = True
        try:
            yield
        finally:
            constants.HF_HUB_DISABLE_TELEMETRY, constants.HF_HUB_DISABLE_XET = before


def _needed(model: Model) -> list[str]:
    tokenizer = {Model.CLIP: TOKENIZER[:1], Model.SIGLIP2: TOKENIZER}.get(model, ())
    return [*tokenizer, *([] if model.spec.architecture else [CONFIG]), model.spec.weights]

"""The same batches from a Ray cluster, whose machines see the files under the same paths."""

import logging
import pickle
import re
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

from beholder.core import own_process
from beholder.core.encoders import batches
from beholder.core.encoders.batches import Batch
from beholder.core.encoders.models import Model
from beholder.core.errors import BeholderError

SHARE = 64
"""The most images that a worker takes at a time."""


def embedded(
    model: Model, paths: Mapping[str, Path], device: str | None, address: str
) -> Iterator[Batch]:
    with _connected(address) as ray:
        nodes = [n["Resources"] for n in ray.nodes() if n["Alive"] and n["Resources"].get("CPU")]
        if not nodes:
            raise BeholderError(f"The Ray cluster at {address} has no node with a CPU.")
        rows = [{"image": image, "path": str(path)} for image, path in paths.items()]
        shares = max(len(nodes), -(-len(rows) // SHARE))
        # A worker uses all of its machine's cores, so there is one a machine.
        done = ray.data.from_items(rows, override_num_blocks=shares).map_batches(
            _Worker,
            fn_constructor_args=(model, device),
            batch_size=None,
            compute=ray.data.ActorPoolStrategy(size=len(nodes), max_tasks_in_flight_per_actor=1),
            num_cpus=min(node["CPU"] for node in nodes),
            num_gpus=int(all(node.get("GPU") for node in nodes)),
        )
        done.context.enable_progress_bars = False
        try:
            yield from (pickle.loads(row["batch"]) for row in done.iter_rows())
        except ray.exceptions.RayError as error:
            cause = str(error).strip().splitlines()[-1]
            raise BeholderError(f"A Ray worker failed: {cause} What was done is kept.") from error


class _Worker:
    def __init__(self, model: Model, device: str | None) -> None:
        own_process.settle()
        self._model, self._device = model, device

    def __call__(self, share: Mapping[str, Any]) -> dict[str, list[bytes]]:
        paths = dict(zip(map(str, share["image"]), map(Path, share["path"]), strict=True))
        done = batches.embedded(
            self._model, list(paths), batches.from_files(paths, self._model), self._device
        )
        return {"batch": [pickle.dumps(batch) for batch in done]}


@contextmanager
def _connected(address: str) -> Iterator[Any]:
    """Joins the cluster for the block. A connection that the caller has is used, and left open."""
    if not re.fullmatch(r"auto|[^/]+:\d+", address):
        raise BeholderError("--ray takes a running cluster's HOST:PORT, or auto.")
    try:
        import ray.data
    except ImportError:
        raise BeholderError('--ray needs an extra: in the checkout, pip install ".[ray]"') from None
    if ray.is_initialized():
        yield ray
        return
    with ExitStack() as undo:
        for logger in map(logging.getLogger, ("ray", "ray.data")):
            undo.callback(logger.setLevel, logger.level)
            logger.setLevel(logging.CRITICAL)
        try:
            ray.init(address, log_to_driver=False, configure_logging=False)
        except (ConnectionError, RuntimeError, ValueError) as error:
            raise BeholderError(
                f"No Ray cluster can be joined at {address}. --ray works only on one of the "
                "cluster's machines: run it there, or first add this one with "
                "`ray start --address HOST:PORT --num-cpus 0`."
            ) from error
        undo.callback(ray.shutdown)
        yield ray

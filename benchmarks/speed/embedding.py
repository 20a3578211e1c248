"""Indexing real JPEGs, beside a plain open_clip loop and ONNX Runtime, both in fp32."""

import os
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image

from beholder.core.encoders import engines, hub
from beholder.core.encoders.models import Model
from beholder.core.vectors import Floats, unit
from beholder.core.workflows.collections import collections, indexes, indexing
from beholder.pages.server.served import home
from benchmarks.datasets import folder, show
from benchmarks.speed.timing import command

LARGE_PHOTOS = 100


def measure(place: Path) -> None:
    photos = sorted((folder("flickr8k") / "images").iterdir())
    seconds = command(place, None, "add", "whole", photos[0].parent.absolute())
    show("beholder add, with its start and the model's loading (images/s)", [len(photos) / seconds])
    (place / "home/cache/clip-images.vectors").unlink()
    engines.for_images(Model.CLIP, None)
    own = _indexed("small", photos[0].parent)
    large = _indexed("12-megapixel", _enlarged(photos[:LARGE_PHOTOS], place / "large"))
    net, transform = _open_clip()
    exact = _looped("open_clip", photos, transform, lambda batch: net.encode_image(batch).numpy())
    _looped("ONNX Runtime", photos, transform, _onnx(net, place))
    show("mean and least cosine with fp32", [(c := (own * exact).sum(1)).mean(), c.min()], ".4f")
    some = sorted((place / "large").iterdir())[:24]
    exact = _looped(
        "open_clip, 12-megapixel", some, transform, lambda b: net.encode_image(b).numpy()
    )
    show("the same at 12 megapixels", [(c := (large[:24] * exact).sum(1)).mean(), c.min()], ".4f")


def _indexed(name: str, images: Path) -> Floats:
    started = time.perf_counter()
    count = indexing.add(home(), name, images).added
    show(f"Beholder, {name} photos (images/s)", [count / (time.perf_counter() - started)])
    return indexes.index(collections.named(home(), name)).spaces[Model.CLIP].vectors


def _enlarged(photos: Sequence[Path], out: Path) -> Path:
    """With a sensor's noise, which gives them the size of a phone's."""
    out.mkdir()
    noise = np.random.default_rng(0).normal(0, 4, (3000, 4000, 1)).astype(np.int16)
    for photo in photos:
        smooth = np.asarray(Image.open(photo).resize((4000, 3000)))
        Image.fromarray((smooth + noise).clip(0, 255).astype(np.uint8)).save(
            out / photo.name, quality=92
        )
    show("their mean size (MB)", [np.mean([each.stat().st_size for each in out.iterdir()]) / 1e6])
    return out


def _looped(title: str, photos: Sequence[Path], transform: Any, run: Callable[..., Any]) -> Floats:
    """The model is loaded and warm, and nothing is hashed or stored."""
    import torch

    def embed(some: Sequence[Path]) -> Any:
        return run(torch.stack([transform(Image.open(photo)) for photo in some]))

    with torch.inference_mode():
        embed(photos[:8])
        started = time.perf_counter()
        vectors = np.concatenate([embed(photos[at : at + 8]) for at in range(0, len(photos), 8)])
    show(f"{title} (images/s)", [len(photos) / (time.perf_counter() - started)])
    return unit(vectors)


def _open_clip() -> tuple[Any, Any]:
    import open_clip

    weights = str(hub.model_files(Model.CLIP)[hub.WEIGHTS])
    net, _, transform = open_clip.create_model_and_transforms(Model.CLIP.spec.architecture, weights)
    return net.eval(), transform


def _onnx(net: Any, place: Path) -> Callable[..., Any]:
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    import onnxruntime
    import torch

    example, sizes = (torch.zeros(8, 3, 224, 224),), [{0: "batch"}]
    torch.onnx.export(net.visual, example, place / "v.onnx", dynamic_shapes=sizes, verbose=False)
    session = onnxruntime.InferenceSession(place / "v.onnx")
    return lambda batch: session.run(None, {session.get_inputs()[0].name: batch.numpy()})[0]

import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import open_clip
import pytest
import torch
from PIL import Image

from beholder.core.encoders import hub, torch_encoder
from beholder.core.encoders.models import Model
from beholder.core.encoders.pixels import pixels
from beholder.core.errors import BeholderError
from beholder.core.vectors import unit
from beholder.core.workflows.collections import collections, embeddings, indexes
from beholder.pages.server.served import home
from tests.conftest import face

pytestmark = pytest.mark.sqlite


@pytest.fixture(scope="module")
def reference():
    weights = str(hub.model_files(Model.CLIP)[hub.WEIGHTS])
    net, _, transform = open_clip.create_model_and_transforms("ViT-B-16-quickgelu", weights)
    return net.eval().requires_grad_(False), transform


@pytest.fixture(scope="module")
def expected(reference, faces_folder):
    net, transform = reference
    pictures = [Image.open(faces_folder / face(number)) for number in range(1, 9)]
    return pictures, net.encode_image(torch.stack(list(map(transform, pictures)))).numpy()


def test_stored_vectors_are_those_of_open_clip(faces, expected):
    space = indexes.index(collections.named(home(), "faces")).spaces[Model.CLIP]
    assert (space.vectors[:8] * unit(expected[1])).sum(axis=1).mean() > 0.995
    assert space.norms[:8] == pytest.approx(np.linalg.norm(expected[1], axis=1), rel=0.03)


def test_text_vectors_are_those_of_open_clip(reference):
    texts = ["a hat", "It’s 25°C at the CAFÉ &amp; bar", "狗", "a long text about a hat " * 30]
    own = reference[0].encode_text(open_clip.tokenize(texts), normalize=True).numpy()
    assert embeddings.text_vectors(home(), Model.CLIP, texts) == pytest.approx(own, abs=1e-3)
    assert [embeddings.is_cut(home(), Model.CLIP, "a hat " * n) for n in (37, 38)] == [False, True]


@pytest.mark.parametrize("size", [(224, 224), (640, 427), (301, 500), (64, 48)])
def test_a_picture_is_cut_as_open_clip_cuts_it(reference, expected, size):
    picture = expected[0][0].resize(size)
    mean, deviation = Model.CLIP.spec.colours
    theirs = 255 * (reference[1](picture).permute(1, 2, 0).numpy() * deviation + mean)
    assert np.abs(pixels(picture, Model.CLIP) - theirs).mean() < 0.2


@pytest.mark.parametrize(
    ("has_bf16", "precision"), [(True, torch.bfloat16), (False, torch.float32)]
)
def test_torch_uses_bf16_where_the_cpu_has_it(expected, monkeypatch, has_bf16, precision):
    monkeypatch.setattr(torch.cpu, "get_capabilities", lambda: {"avx512_bf16": has_bf16})
    net = torch_encoder.TorchEncoder(Model.CLIP, hub.model_files(Model.CLIP), "cpu")
    (vector,) = net.images([pixels(expected[0][0], Model.CLIP)])
    assert torch_encoder.image_precision(torch.device("cpu")) is precision
    assert unit(vector) @ unit(expected[1][0]) > 0.998


def test_a_gpu_that_cannot_run_a_kernel_gives_way_to_the_cpu(monkeypatch):
    """No such GPU is at hand, so torch's answers for one are faked."""

    def ones(*size, device):
        raise RuntimeError("CUDA error: no kernel image is available for execution on the device")

    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    monkeypatch.setattr(torch, "ones", ones)
    assert torch_encoder.best_device().type == "cpu"
    with pytest.raises(BeholderError, match="no kernel image"):
        torch_encoder.TorchEncoder(Model.CLIP, {}, "cuda")


def test_threads_take_turns_on_the_device(expected):
    net = torch_encoder.TorchEncoder(Model.CLIP, hub.model_files(Model.CLIP), "cpu")
    events = []
    for tower in (net._net.visual, net._net.transformer):
        tower.register_forward_pre_hook(lambda *_: events.append("in") or time.sleep(0.1))
        tower.register_forward_hook(lambda *_: events.append("out"))
    with ThreadPoolExecutor() as pool:
        pool.submit(net.images, [pixels(expected[0][0], Model.CLIP)])
        pool.submit(net.texts, ["a hat"])
    assert events == ["in", "out"] * 2

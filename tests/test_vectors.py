"""Vectors belong to one encoder, and ready ones to one collection."""

import json

import numpy as np
import pytest
from huggingface_hub import constants
from PIL import Image

from beholder.core.encoders import engines
from beholder.core.encoders.models import Model
from beholder.core.errors import BeholderError
from beholder.core.vectors import unit
from beholder.core.workflows.collections import collections, embeddings, indexes, indexing
from beholder.pages.server.served import home
from tests.conftest import GUILTY, face

TINY = "hf-hub:someone/tiny"


def index(name):
    home.cache_clear()
    return indexes.index(collections.named(home(), name))


def raw(name):
    found = index(name)
    return found.raw(next(iter(found.spaces)), found.images)


@pytest.fixture
def ready(tmp_path):
    def option(files, vectors):
        np.savez(tmp_path / "v.npz", files=files, vectors=vectors)
        return "--vectors", tmp_path / "v.npz"

    return option


def test_vectors_of_another_encoder_or_other_images_are_refused(
    faces, faces_folder, beholder, ready
):
    files, own = index("faces").files, raw("faces")
    for wrong in (own[:, ::-1], np.roll(own, 1, axis=0)):
        said = beholder.error("add", "other", faces_folder, *ready(files, wrong))
        assert "does not hold CLIP ViT-B/16's vectors" in said
    assert "shape" in beholder.error("add", "other", faces_folder, *ready(files, own[:, :256]))
    assert not collections.exists(home(), "other") and np.array_equal(raw("faces"), own)


def test_ready_vectors_change_no_other_collection(faces, faces_folder, beholder, ready):
    files, own = index("faces").files, raw("faces")
    for noise in (0.01, 0.05, 0):
        theirs = (own + np.random.default_rng(0).normal(0, noise, own.shape)).astype(np.float16)
        beholder("add", "other", faces_folder, *ready(files[::-1], theirs[::-1]))
        assert np.array_equal(raw("other"), theirs) and np.array_equal(raw("faces"), own)


def test_vectors_that_cannot_be_checked_serve_their_collection_alone(
    cached, beholder, ready, mark, tmp_path
):
    (folder := tmp_path / "stand-ins").mkdir()
    for name in (files := ["a.jpg", "b.jpg"]):
        (folder / name).write_text(name)
    query = embeddings.text_vectors(home(), Model.CLIP, [GUILTY])[0]
    assert "could not be checked" in beholder("add", "one", folder, *ready(files, [query, -query]))
    beholder("add", "two", folder, *ready(files, [-query, query]))
    assert beholder.files("one", GUILTY, "--stage", 1) == files
    assert beholder.files("two", GUILTY, "--stage", 1) == files[::-1]
    assert beholder.json("add", "three", folder)["images"] == 0
    # A mark that is carried to another collection takes the oldest vector of its image along.
    _, (carried,) = embeddings.image_vectors(home(), [Model.CLIP], index("two").images)
    assert np.array_equal(carried, raw("one"))


def test_a_mapped_index_is_the_same_and_is_made_again(
    faces, faces_folder, beholder, mark, monkeypatch
):
    mark({face(n): n % 2 == 0 for n in (1, 2, 3)})
    search = ("search", "faces", GUILTY, "--user", "ann")
    expected, own = beholder.json(*search), raw("faces")
    monkeypatch.setattr(indexes, "MAPPED_FROM", 1)
    indexing.add(home(), "faces", faces_folder)
    (file,) = home().indexes.iterdir()
    whole = file.read_bytes()
    for content in (whole, b"", whole[:-400], whole[:999] + b"damage" + whole[1005:]):
        home.cache_clear()
        file.write_bytes(content)
        assert beholder.json(*search) == expected and file.read_bytes() == whole
    indexing.add(home(), "faces", faces_folder, subset=50)
    assert len(index("faces").images) == 50
    indexing.add(home(), "faces", faces_folder, subset=None)
    (file,), mapped = home().indexes.iterdir(), index("faces")
    assert mapped.by_hash is not None and "0" * 64 not in mapped.rows and "g" not in mapped.rows
    assert np.array_equal(raw("faces"), own)
    collections.remove(collections.named(home(), "faces"))
    assert not file.exists()


@pytest.fixture
def publish(tmp_path, monkeypatch):
    """Puts a tiny model with random weights into a hub cache of its own. Gives its folder."""
    import open_clip
    from safetensors.torch import save_model

    monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path / "hub"))
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", True)
    monkeypatch.setattr(engines, "_loaded", {})

    def write(resize="shortest"):
        repository = tmp_path / "hub" / "models--someone--tiny"
        for folder in (repository / "refs", files := repository / "snapshots" / ("0" * 40)):
            folder.mkdir(parents=True, exist_ok=True)
        (repository / "refs" / "main").write_text(files.name)
        network = {
            "embed_dim": 18,
            "vision_cfg": {"image_size": 48, "layers": 1, "width": 64, "patch_size": 16},
            "text_cfg": {"context_length": 16, "width": 16, "heads": 2, "layers": 1},
        }
        preparing = {"mean": [0.4, 0.5, 0.6], "std": [0.3] * 3, "resize_mode": resize}
        config = {"model_cfg": network, "preprocess_cfg": preparing}
        (files / "open_clip_config.json").write_text(json.dumps(config))
        save_model(open_clip.CLIP(**network), files / "open_clip_model.safetensors")
        return files

    return write


@pytest.fixture
def oblongs(faces_folder, tmp_path):
    (folder := tmp_path / "oblongs").mkdir()
    for number, size in enumerate([(200, 90), (70, 160), (48, 48), (131, 77)], 1):
        Image.open(faces_folder / face(number)).resize(size).save(folder / f"{number}.png")
    return folder


@pytest.mark.parametrize("resize", ["shortest", "squash", "longest"])
def test_any_open_clip_model_gives_open_clips_vectors(publish, resize, oblongs, beholder):
    import open_clip
    import torch

    net, _, transform = open_clip.create_model_and_transforms(f"local-dir:{publish(resize)}")
    beholder("add", "set", oblongs, "--model", TINY)
    files = index("set").files
    with torch.inference_mode():
        inputs = torch.stack([transform(Image.open(oblongs / file)) for file in files])
        images = unit(net.eval().encode_image(inputs).numpy())
        query = unit(net.encode_text(open_clip.tokenize(["a hat"], 16)).numpy())[0]
    assert unit(raw("set")) == pytest.approx(images, abs=0.01)
    found = beholder.json("search", "set", "a hat", "--stage", 1, "--model", TINY)["results"]
    expected = dict(zip(files, images @ query, strict=True))
    assert {each["file"]: each["score"] for each in found} == pytest.approx(expected, abs=0.01)
    assert len(beholder.files("set", "a hat", "--user", "ann")) == 4


def test_other_weights_under_one_name_are_another_encoder(publish, oblongs, beholder):
    publish()
    beholder("add", "old", oblongs, "--model", TINY)
    before = raw("old")
    publish()
    engines._loaded.clear()
    beholder("add", "new", oblongs, "--model", TINY)
    assert np.array_equal(raw("old"), before) and not np.allclose(raw("new"), before, atol=0.1)
    assert "other weights" in beholder.error("search", "old", "a hat")


@pytest.mark.parametrize(
    ("name", "said"),
    [
        ("clap", "Give clip, siglip2"),
        ("ViT-B-32/nobody", "laion2b_s34b_b79k"),
        ("someone/tiny", "hf-hub:someone/tiny"),
        ("hf-hub:someone/absent", "Could not download"),
    ],
)
def test_an_unknown_model_is_refused(publish, oblongs, beholder, name, said):
    assert said in beholder.error("add", "set", oblongs, "--model", name)
    assert not collections.every(home())


def test_a_spec_is_read_back_or_refused():
    record = json.loads(json.dumps(Model.CLIP.spec.record()))
    assert Model.from_record(record) is Model.CLIP
    for change in ({"resize": "squash"}, {"later": 1}, {"name": "clip-of-a-later-release"}):
        with pytest.raises(BeholderError, match="newer Beholder"):
            Model.from_record(record | change)

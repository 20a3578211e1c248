"""Vectors that other programs or other machines work out."""

import json
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from huggingface_hub import constants

from beholder.core.encoders.models import Model
from beholder.core.workflows.collections import collections, indexes
from beholder.pages.server.served import home
from tests.conftest import face
from tests.test_host_process import run_as_host

pytestmark = pytest.mark.sqlite


def space(name):
    return indexes.index(collections.named(home(), name)).spaces[Model.CLIP]


def test_clip_retrievals_folder_is_read_if_the_model_is_the_same(
    faces, faces_folder, beholder, configure, tmp_path
):
    known, out = space("faces"), tmp_path / "out"

    def write(vectors):
        for part, rows in enumerate(np.array_split(np.arange(len(vectors))[::-1], 12)):
            for name in ("img_emb", "metadata"):
                (out / name).mkdir(parents=True, exist_ok=True)
            np.save(out / f"img_emb/img_emb_{part}.npy", vectors[rows].astype(np.float16))
            table = pd.DataFrame({"image_path": [f"/their/{face(row + 1)}" for row in rows]})
            table.to_parquet(out / f"metadata/metadata_{part}.parquet")

    configure(BEHOLDER_HOME=tmp_path / "other")
    add = ("add", "theirs", faces_folder, "--vectors", out)
    write(known.vectors[:, ::-1])
    assert "ViT-B/16" in beholder.error(*add) and not collections.every(home())
    write(known.vectors)
    beholder(*add)
    assert space("theirs").vectors == pytest.approx(known.vectors, abs=1e-3)
    assert space("theirs").norms == pytest.approx(known.norms.mean(), rel=0.05)
    assert not (tmp_path / "other/cache/thumbnails").exists()
    (out / "metadata/metadata_3.parquet").unlink()
    assert "clip-retrieval's output" in beholder.error(*add)


@pytest.fixture
def cluster(monkeypatch, tmp_path):
    """Gives its address."""
    # Even with reporting off, a head without this file asks the network which cloud it is in.
    (tmp_path / "ray_bootstrap_config.yaml").write_text("provider: {type: local}")
    monkeypatch.setenv("HF_HUB_CACHE", constants.HF_HUB_CACHE)
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setenv("RAY_USAGE_STATS_ENABLED", "0")
    monkeypatch.setenv("RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER", "0")  # Keeps every port on loopback.
    command = [sys.executable, Path(__file__).with_name("ray_cluster.py")]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as running:
        yield running.stdout.readline().decode().strip()


def test_a_ray_cluster_gives_the_same_vectors(faces, faces_folder, cluster, configure, tmp_path):
    known, folder = space("faces"), tmp_path / "some"
    folder.mkdir()
    for number in range(1, 13):
        (folder / face(number)).symlink_to(faces_folder / face(number))
    (folder / "broken.jpg").write_text("no image")
    configure(BEHOLDER_HOME=tmp_path / "other")
    command = [sys.executable, "-m", "beholder", "add", "some", folder, "--ray", cluster]
    said = subprocess.check_output([*command, "--json"], text=True, cwd=tmp_path, timeout=600)
    done = json.loads(said)
    assert (done["added"], [each["file"] for each in done["skipped"]]) == (12, ["broken.jpg"])
    assert (space("some").vectors * known.vectors[:12]).sum(axis=1).min() > 0.99
    assert (space("some").vectors @ known.vectors.T).argmax(axis=1).tolist() == list(range(12))
    assert len(list((tmp_path / "other/cache/thumbnails").rglob("*.jpg"))) == 12


def test_a_program_keeps_its_own_connection_to_ray(faces_folder, cluster, monkeypatch):
    script = f"""
import beholder, ray, ray.data
ray.init({cluster!r}, log_to_driver=False)
mine, before = ray.put("mine"), state()
assert beholder.open().add("some", {str(faces_folder)!r}, limit=2, ray="auto").indexed.added == 2
assert ray.get(mine) == "mine" and ray.data.DataContext.get_current().enable_progress_bars
assert state()[1:] == before[1:]
"""
    run_as_host(script, monkeypatch)

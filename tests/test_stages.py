"""The stages against their formulas, written out again here."""

import itertools
from dataclasses import replace

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from beholder.core.errors import BeholderError
from beholder.core.index.space import Space
from beholder.core.learning import stages
from beholder.core.learning.autoencoder import msae
from beholder.core.learning.autoencoder.training import train
from beholder.core.learning.evidence import Evidence, Marked, Side, Strengths, joined
from beholder.core.vectors import unit
from beholder.core.workflows.search import autoencoders
from beholder.core.workflows.studies.results import StudyResults
from beholder.pages.server.served import home
from tests.conftest import GUILTY
from tests.test_studies import complete, launch

S = Strengths()
PUBLISHED = "ViT-B_16/centered/4096_512_TopKReLU_64_RW_False_False_0.0_cc3m.pth"
SEEDS = st.integers(0, 10**6)
COUNTS = st.integers(0, 5)


def evidence(seed, positives=3, negatives=2, size=16):
    random = np.random.default_rng(seed)
    raw = (random.normal(size=(200, size)) + 2).astype(np.float32)

    def side(count):
        return Side(unit(random.normal(size=(count, size))), random.uniform(0.1, 1, count))

    nothing = Marked(raw[:0], np.zeros(0, bool))
    return Evidence(
        Space.of(raw.copy()),
        unit(random.normal(size=size)),
        side(positives),
        side(negatives),
        nothing,
    )


def total(side, weights):
    return sum((w * v for w, v in zip(weights, side.vectors, strict=False)), np.zeros(16))


@given(SEEDS, COUNTS, COUNTS)
def test_with_an_empty_profile_stages_1_to_5_are_their_formulas(seed, positives, negatives):
    e = evidence(seed, positives, negatives)
    q, p, n, ones = e.query, e.towards, e.away, [1] * 5
    means = total(p, ones) / (positives or 1) - total(n, ones) / (negatives or 1)
    weighted = total(p, p.weights / sum(p.weights)) - total(n, n.weights / sum(n.weights))
    expected = {
        stages.baseline: q,
        stages.linear: q + S.alpha * total(p, p.weights) - S.beta * total(n, n.weights),
        stages.contrastive: q + S.contrast * unit(means),
        # The energies' minima on the unit sphere.
        stages.energy: unit(2 * S.anchor * q + total(p, ones) - total(n, ones)),
        stages.weighted_energy: unit(2 * S.weighted_anchor * q + weighted),
    }
    for stage, steered in expected.items():
        assert stage(e, S) == pytest.approx(steered, abs=1e-4)


@pytest.fixture
def checkpoint(tmp_path):
    """A file in MSAE's format, with random weights."""
    torch.manual_seed(0)
    shapes = {
        "encoder": (512, 4096),
        "decoder": (4096, 512),
        "pre_bias": (512,),
        "latent_bias": (4096,),
    }
    saved = {
        "model": {name: torch.randn(shape) / 20 for name, shape in shapes.items()},
        "mean_center": torch.randn(512),
        "scaling_factor": torch.tensor(0.4),
        "target_norm": np.sqrt(512),
    }
    torch.save(saved, tmp_path / "msae.pth")
    return saved, tmp_path / "msae.pth"


def test_stage_6_is_its_formula_with_a_checkpoint_in_the_published_format(checkpoint):
    saved, path = checkpoint
    e, weights = evidence(0, size=512), saved["model"]
    x = torch.tensor(e.space.raw(np.arange(200)))
    u = (x - saved["mean_center"]) * 0.4 - weights["pre_bias"]
    largest = torch.relu(u @ weights["encoder"] + weights["latent_bias"]).topk(64)
    z = torch.zeros(200, 4096).scatter(1, largest.indices, largest.values)
    change = z[np.argsort(-e.space.vectors @ e.query)[: S.guesses]].mean(0) - z.mean(0)
    kept = change.abs().topk(S.latents).indices
    moved = change[kept] @ weights["decoder"][kept] / 0.4 / x.norm(dim=1).mean()
    steered = stages.sae_feedback(replace(e, sae=msae.read(path)), S)
    assert steered == pytest.approx(e.query + S.scale * moved.numpy(), abs=1e-5)


def test_a_search_says_which_sae_it_used(faces, beholder, configure, checkpoint, tmp_path):
    search = ("search", "faces", "a hat", "--stage", 6)
    assert "trained on the collection" in beholder.json(*search)["sae"]
    configure(BEHOLDER_SAE=checkpoint[1])
    assert beholder.json(*search)["sae"] == "MSAE msae.pth"


@pytest.mark.parametrize("is_published", [True, False])
def test_the_published_sae_is_used_if_the_hub_has_it(
    faces, beholder, configure, checkpoint, monkeypatch, is_published
):
    listed = [PUBLISHED.replace("B_16", "L_14"), *[PUBLISHED] * is_published]
    monkeypatch.setattr(msae.hub, "listing", lambda _: listed)
    monkeypatch.setattr(msae.hub, "download", lambda _, file, *__: {PUBLISHED: checkpoint[1]}[file])
    configure(BEHOLDER_SAE="published")
    assert (
        beholder.json("search", "faces", "a hat", "--stage", 6)["sae"].startswith("MSAE")
        is is_published
    )


@pytest.mark.parametrize("is_from_older_version", [False, True])
def test_a_failed_download_is_tried_again_but_studies_keep_their_sae(
    faces, beholder, configure, checkpoint, monkeypatch, tmp_path, empty_home, is_from_older_version
):
    (download := tmp_path / "download.pth").write_text("cut short")
    monkeypatch.setattr(msae.hub, "listing", lambda _: [PUBLISHED])
    monkeypatch.setattr(msae.hub, "download", lambda *_: download)
    monkeypatch.setattr(autoencoders, "RETRY_SECONDS", 0)
    configure(BEHOLDER_SAE="published")
    conditions = [{"name": "Plain", "stage": 1}, {"name": "SAE", "stage": 6}]
    study = launch(conditions=conditions, rounds=1, sessions=1)
    if is_from_older_version:
        (stored,) = (empty_home / "cache/autoencoders").iterdir()
        stored.rename(stored.with_name(stored.name.replace("collection", "published")))
        study = replace(study, design=study.design.model_copy(update={"autoencoders": None}))
    complete(study, set())

    checkpoint[1].replace(download)
    home().forget("indexes")
    assert beholder.json("search", "faces", GUILTY, "--stage", 6)["sae"].startswith("MSAE")
    complete(study, set())
    results = StudyResults(study)
    (used,) = {each.rankings[1].sae for each in results.records.rounds}
    assert used.startswith("trained") and results.not_reproduced() == (0, 4)


@pytest.mark.parametrize(
    ("settings", "active"),
    [
        ("TopKReLU_32_UW_False_False", 32),
        ("ReLU_003_False_False", 4096),
        ("JumpReLU_False_False", 0),
        ("TopKReLU_64_False_True", 0),
    ],
)
def test_a_checkpoints_name_gives_its_activation(checkpoint, tmp_path, settings, active):
    path = checkpoint[1].rename(tmp_path / f"4096_512_{settings}_0.0_cc3m.pth")
    if not active:
        with pytest.raises(BeholderError, match="no other kind"):
            msae.read(path)
        return
    sae, raw = msae.read(path), np.ones((1, 512), np.float32)
    before = ((raw - sae.centre) * 0.4 - sae.pre_bias) @ sae.encoder + sae.latent_bias
    assert np.count_nonzero(sae.encode(raw)) == min(active, (before > 0).sum())


def test_a_checkpoint_that_would_run_code_is_refused(tmp_path):
    torch.save({"model": print}, tmp_path / "bad.pth")
    with pytest.raises(BeholderError, match="cannot be read"):
        msae.read(tmp_path / "bad.pth")


def test_a_trained_sae_rebuilds_its_collection_from_64_latents():
    raw = np.random.default_rng(0).normal(3, size=(100, 128)).astype(np.float32)
    sae = train(raw, "")
    codes = sae.encode(raw)
    error = sae.decode_change(np.arange(4096), codes) + sae.centre - raw
    assert np.count_nonzero(codes, axis=1).max() == 64
    assert (error**2).mean() < 0.1 * raw.var()


def test_marks_lengthen_an_attribute_that_separates_them_and_shorten_one_that_misleads():
    e = evidence(0)
    right = e.towards.vectors[0]
    rows = np.argsort(e.space.vectors @ right)[np.r_[:10, -10:0]]
    e = replace(
        e,
        towards=Side(np.array([right, -right]), np.ones(2)),
        marked=Marked(e.space.raw(rows), np.arange(20) >= 10),
    )
    towards, _ = joined(e, S, reach=1)
    assert np.linalg.norm(towards.vectors[:2], axis=1) == pytest.approx([1.5, 0.5])


def test_the_same_marks_count_for_more_as_they_grow():
    e = evidence(0, 0, 0)
    moved = [
        np.linalg.norm(stages.linear(replace(e, marked=marked), S) - e.query)
        for count in (1, 5, 50)
        for marked in [Marked(e.space.raw(np.zeros(count, int)), np.ones(count, bool))]
    ]
    assert all(less < more for less, more in itertools.pairwise(moved))

"""Fitting a top-k sparse autoencoder to a collection. Importing this costs seconds."""

import numpy as np
import torch
from torch.nn import functional

from beholder.core.learning.autoencoder.sae import ACTIVE, LATENTS, SparseAutoencoder
from beholder.core.vectors import Floats

STEPS = 150
BATCH = 128


def train(raw: Floats, name: str) -> SparseAutoencoder:
    centre = raw.mean(axis=0)
    scaling = 1 / max(float(np.std(raw - centre)), 1e-6)
    inputs = torch.from_numpy((raw - centre) * scaling).float()
    seeded = torch.Generator().manual_seed(0)

    # Latents start near images, where the variance is, so that few steps are needed.
    starts = inputs[torch.randint(len(inputs), (LATENTS,), generator=seeded)]
    decoder = functional.normalize(starts + 2 * torch.randn(starts.shape, generator=seeded))
    encoder, bias = decoder.T.contiguous() / 8, torch.zeros(LATENTS)
    optimiser = torch.optim.Adam(
        [part.requires_grad_() for part in (encoder, bias, decoder)], lr=2e-3, fused=True
    )
    for _ in range(STEPS):
        batch = inputs[torch.randint(len(inputs), (BATCH,), generator=seeded)]
        codes, latents = (batch @ encoder + bias).topk(ACTIVE)
        rebuilt = functional.embedding_bag(
            latents, decoder, per_sample_weights=codes.relu(), mode="sum"
        )
        optimiser.zero_grad()
        functional.mse_loss(rebuilt, batch).backward()
        optimiser.step()
    weights = (encoder.detach().numpy(), bias.detach().numpy(), decoder.detach().numpy())
    return SparseAutoencoder(name, centre, scaling, np.zeros_like(centre), *weights)

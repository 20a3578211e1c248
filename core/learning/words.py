"""What a user's marks say on their own, with no help from the query."""

from dataclasses import dataclass

import numpy as np

from beholder.core.index.space import Space
from beholder.core.learning.autoencoder.sae import SparseAutoencoder
from beholder.core.learning.evidence import Marked
from beholder.core.learning.posterior import fit
from beholder.core.vectors import Floats, Rows, top, unit

DEVIATION = 3
LEAST_IMAGES = 6
"""A latent that fewer images use is about those images, not about a quality."""


@dataclass(frozen=True, eq=False)
class Latent:
    number: int
    correlation: float
    rows: Rows
    """The images that use it most."""


def marked_direction(marked: Marked, space: Space) -> Floats:
    """Logistic regression on the centred vectors. Stage 7's weights would echo the query."""
    images = DEVIATION * (unit(marked.raw) - space.centre)
    features = np.column_stack([images, np.full(len(images), 3.0)])
    return fit(features, np.zeros(len(images)), marked.relevant.astype(float)).mode[:-1]


def leaning_latents(
    direction: Floats, space: Space, sae: SparseAutoencoder, count: int, images: int
) -> list[Latent]:
    """Those whose activation correlates most with the direction, then those against it."""
    codes, scores = sae.sample_codes(space), space.vectors[space.sample] @ direction
    variances = codes.totals(codes.values) / len(scores) - sae.usual(space) ** 2
    spreads = np.sqrt(variances.clip(0)) * scores.std() * len(scores)
    correlations = codes.totals((scores - scores.mean())[codes.rows]) / spreads.clip(1e-12)
    is_common = np.bincount(codes.latents, minlength=codes.size) >= LEAST_IMAGES

    def latent(number: int) -> Latent:
        most = codes.rows[top(codes.values, images, codes.latents == number)]
        return Latent(int(number), float(correlations[number]), space.sample[most])

    sides = (correlations, -correlations)
    return [latent(n) for side in sides for n in top(side, count, is_common & (side > 0))]

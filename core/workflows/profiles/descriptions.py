"""A profile in words and in the sparse autoencoder's features."""

from dataclasses import dataclass

from beholder.core.attributes.vocabulary import Namer
from beholder.core.learning import words
from beholder.core.vectors import Floats
from beholder.core.workflows.search import autoencoders
from beholder.core.workflows.search.context import Context


@dataclass(frozen=True)
class Words:
    """The strongest first."""

    towards: list[str]
    away: list[str]


@dataclass(frozen=True)
class Feature:
    number: int
    name: str
    """The phrase nearest to its row of the decoder."""
    correlation: float
    images: list[str]


def in_words(context: Context, count: int) -> Words:
    if not context.own_profile.fitted:
        return Words([], [])
    # The LLM is told these words, so they must not change with the collection.
    space = context.reference_space(context.references)
    namer, direction = Namer(space, context.embed()), _direction(context)
    return Words(namer.nearest(direction, count), namer.nearest(-direction, count))


def features(context: Context, count: int, images: int) -> tuple[list[Feature], str]:
    """Those that the marks lean towards and away from, and the autoencoder's name."""
    sae = autoencoders.autoencoder(context.home, context.models[0], context.space, context.report)
    namer = Namer(context.space, context.embed())
    return [
        Feature(
            latent.number,
            "".join(namer.nearest(sae.decoder[latent.number], 1)),
            latent.correlation,
            [context.index.images[row] for row in latent.rows],
        )
        for latent in words.leaning_latents(_direction(context), context.space, sae, count, images)
    ], sae.name


def _direction(context: Context) -> Floats:
    _, (marked,) = context.marked(context.own_profile.fitted, context.models[:1])
    return words.marked_direction(marked, context.reference_space(context.references))

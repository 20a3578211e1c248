"""Attributes without an LLM: a vocabulary of visual descriptors, ranked by the text encoder."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TypeAlias

import numpy as np

from beholder.core.attributes.attribute import Attribute, Source
from beholder.core.index.space import Space
from beholder.core.vectors import Floats, top, unit

# Texts -> their unit vectors.
EmbedTexts: TypeAlias = Callable[[Sequence[str]], Floats]


def _read(name: str) -> list[str]:
    lines = Path(__file__).with_name(name).read_text(encoding="utf-8").splitlines()
    return [phrase for line in lines if line and line[0] != "#" for phrase in line.split(" | ")]


PHRASES = _read("vocabulary.txt")
"""Each phrase at an even place is followed by its opposite."""
NAMES = PHRASES + _read("things.txt")

PAIRS = 4


def offline_attributes(query: str, space: Space, embed: EmbedTexts) -> tuple[Attribute, ...]:
    """The pairs of opposites that the query takes a side on, in words and in the images alike."""
    reworded = f"a photo of {query}"
    (vector, _), phrases = embed([query, reworded]), embed(PHRASES)
    common = phrases.mean(axis=0)
    likeness = (unit(phrases - common) @ unit(vector - common)).reshape(-1, 2)
    in_words = likeness[:, 0] - likeness[:, 1]
    axes = phrases[0::2] - phrases[1::2]
    spread = axes @ space.covariance
    in_images = spread @ vector / np.sqrt((spread * axes).sum(axis=1).clip(1e-12))
    fit = (in_words * in_images).clip(0) * likeness.max(axis=1).clip(0)

    def attribute(text: str, positive: bool, weight: float, why: str) -> Attribute:
        return Attribute(text, positive, round(weight, 2), why, Source.OFFLINE)

    found = [attribute(reworded, True, 1, "The query as a caption would put it.")]
    for pair in top(fit, PAIRS, fit > 0):
        near, far = PHRASES[2 * pair : 2 * pair + 2][:: 1 if in_words[pair] > 0 else -1]
        weight = float(np.sqrt(fit[pair] / fit.max()))
        found += [
            attribute(near, True, weight, "Close to the query, in words and in these images."),
            attribute(far, False, weight, f"The opposite of {near}."),
        ]
    unused = ~np.isin(PHRASES, [query, *(attribute.text for attribute in found)])
    typical = PHRASES[top(phrases @ space.centre, 1, unused)[0]]
    return (*found, attribute(typical, False, 1, "Fits most of these images, so tells none apart."))


class Namer:
    """Puts directions among a collection's images into words."""

    def __init__(self, space: Space, embed: EmbedTexts) -> None:
        phrases = embed(NAMES)
        # What all phrases share is taken out, or those that are merely like a caption would lead.
        self._phrases = unit(phrases - phrases.mean(axis=0))
        presence = np.quantile(self._phrases @ space.vectors[space.sample].T, 0.995, axis=1)
        self._is_present = presence >= np.median(presence)

    @property
    def directions(self) -> Floats:
        return self._phrases[self._is_present]

    def nearest(self, direction: Floats, count: int) -> list[str]:
        """By cosine, from the half of the phrases that best fit some of the images."""
        cosines = self._phrases @ unit(direction)
        return [NAMES[at] for at in top(cosines, count, self._is_present & (cosines > 0))]

"""Whether a profile taught a CelebA tag under a meaningless name is described by a fitting phrase.

python -m benchmarks.words DATA
"""

from dataclasses import replace
from functools import partial

import numpy as np

from beholder.core.attributes.vocabulary import Namer
from beholder.core.encoders.models import Model
from beholder.core.learning.simulation import Protocol, taught
from beholder.core.learning.words import marked_direction
from beholder.core.workflows.collections.embeddings import text_vectors
from beholder.pages.server.served import home
from benchmarks.datasets import concepts

MARKS = (100, 200)
# A phrase fits when it holds one of these. Model-labelled, from the tags' names.
FITTING = {
    "5 o clock shadow": ("stubble", "beard"),
    "bags under eyes": ("bags under",),
    "bald": ("bald",),
    "bangs": ("bangs",),
    "big nose": ("big nose",),
    "blond hair": ("blond",),
    "blurry": ("blurry", "poor quality"),
    "brown hair": ("brown hair",),
    "bushy eyebrows": ("bushy",),
    "chubby": ("chubby", "double chin"),
    "double chin": ("chubby", "double chin"),
    "eyeglasses": ("glasses",),
    "goatee": ("goatee", "beard"),
    "gray hair": ("gray hair",),
    "mustache": ("mustache",),
    "narrow eyes": ("narrow",),
    "pale skin": ("pale skin",),
    "receding hairline": ("receding", "bald"),
    "rosy cheeks": ("rosy",),
    "sideburns": ("sideburns", "beard"),
    "straight hair": ("straight hair",),
    "wearing earrings": ("earrings",),
    "wearing hat": ("a hat",),
    "wearing necklace": ("necklace",),
    "wearing necktie": ("necktie",),
}

if __name__ == "__main__":
    fits = []
    for concept in concepts("celeba"):
        tag, nameless = concept.name.removeprefix("a face, "), replace(concept, name="blicket")
        everything, protocol = np.ones_like(concept.truth), Protocol(checkpoints=MARKS)
        for ranker, _ in taught(nameless.ranker(), concept.truth, everything, protocol):
            (evidence,) = ranker.evidence
            direction = marked_direction(evidence.marked, evidence.space)
            phrases = Namer(evidence.space, partial(text_vectors, home(), Model.CLIP)).nearest(
                direction, 5
            )
            fits.append(any(word in phrase for word in FITTING[tag] for phrase in phrases))
        print(f"{'fits' if fits[-1] else 'MISS'}  {tag}: {'; '.join(phrases)}")
    for marks, count in zip(MARKS, np.reshape(fits, (-1, len(MARKS))).sum(axis=0), strict=True):
        print(f"After {marks} marks, {count} of {len(FITTING)} tags have one in the top five.")

"""How well a profile ranks a collection other than the one that it was taught in.

It is scaled by the collection being scored, or by its references, as Beholder does.

python -m benchmarks.carrying DATA
"""

import functools
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd

from beholder.core.attributes.vocabulary import PHRASES, offline_attributes
from beholder.core.encoders.models import Model
from beholder.core.index.space import Space
from beholder.core.learning import simulation
from beholder.core.learning.evidence import Evidence, Marked, Side
from beholder.core.learning.mode import Mode
from beholder.core.learning.ranker import Ranker
from beholder.core.learning.stage import Stage
from beholder.core.metrics.measures import average_precision
from beholder.core.vectors import Flags
from beholder.core.workflows.collections import embeddings
from beholder.pages.server.served import home
from benchmarks.datasets import folder, show

TAUGHT_ROUNDS, LATER_ROUNDS = 4, 3
TAGS = (
    "Bald",
    "Bangs",
    "Blond Hair",
    "Brown Hair",
    "Eyeglasses",
    "Goatee",
    "Gray Hair",
    "Mustache",
)
"""Those that CelebA and LFW share."""
UNLIKE = {
    "omi": ("dog_emotion", "eurosat"),
    "celeba": ("stanford_dogs", "eurosat"),
    "dog_emotion": ("omi", "eurosat"),
    "stanford_dogs": ("celeba", "eurosat"),
    "eurosat": ("omi", "dog_emotion"),
}
"""For each set, two in which none of its concepts occurs."""

Sets = tuple[str, ...]


@dataclass(frozen=True, eq=False)
class Place:
    """Sets that are taken as one collection, with one concept's labels."""

    sets: Sets
    truth: Flags

    @property
    def held_out(self) -> Flags:
        return simulation.held_out([file for name in self.sets for file in files(name)], 0)


@functools.cache
def files(name: str) -> list[str]:
    return list(np.load(folder(name) / "clip.npz")["files"])


@functools.cache
def space(sets: Sets) -> Space:
    raws = [np.load(folder(name) / "clip.npz")["vectors"] for name in sets]
    return Space.of(np.vstack(raws, dtype=np.float32))


def labels(name: str) -> dict[str, Flags]:
    table = pd.read_csv(folder(name) / "concepts.csv")
    return {str(c): np.isin(files(name), own["file"]) for c, own in table.groupby("concept")}


def cases() -> Iterator[tuple[str, str, Place, Place]]:
    """Each one's title and concept, where it is taught, and where it is carried to."""
    tagged = pd.read_csv(folder("lfw") / "attributes.csv", index_col="path").reindex(files("lfw"))
    for tag in TAGS:
        concept = f"a face, {tag.lower()}"
        celeba = Place(("celeba",), labels("celeba")[concept])
        lfw = Place(("lfw",), (tagged[tag] == 1).to_numpy())
        yield "celeba to lfw", concept, celeba, lfw
        yield "lfw to celeba", concept, lfw, celeba
    for name, others in UNLIKE.items():
        nothing = Place(others, np.zeros(len(space(others).vectors), bool))
        for concept, truth in labels(name).items():
            own, mixed = Place((name,), truth), Place((name, *others), np.r_[truth, nothing.truth])
            yield f"{name} to a mixture", concept, own, mixed
            yield "from where nothing is relevant", concept, nothing, own


def ranker(concept: str, place: Place, scaled_by: Sets, marked: Marked) -> Ranker:
    embed = functools.partial(embeddings.text_vectors, home(), Model.CLIP)
    attributes = offline_attributes(concept, space(scaled_by), embed)
    towards, away = (
        Side(embed([each.text for each in side]), np.array([each.weight for each in side]))
        for side in ([a for a in attributes if a.positive == sign] for sign in (True, False))
    )
    scored, reference, (query,) = space(place.sets), space(scaled_by), embed([concept])
    evidence = Evidence(scored, query, towards, away, marked, None, embed(PHRASES), reference)
    return Ranker(Stage.PERSONAL, [evidence])


def taught(start: Ranker, place: Place, rounds: int) -> Ranker:
    """After more rounds of Teach, on images that are neither held out nor marked."""
    own, marked = space(place.sets), start.evidence[0].marked
    for _ in range(rounds):
        is_marked = np.isin(own.vectors[:, 0] * own.norms, marked.raw[:, 0])
        is_marked &= np.isin(own.vectors[:, 1] * own.norms, marked.raw[:, 1])
        rows = start.choose(Mode.TEACH, simulation.ROUND, ~place.held_out & ~is_marked)
        marked = Marked(np.r_[marked.raw, own.raw(rows)], np.r_[marked.relevant, place.truth[rows]])
        start = start.given([marked])
    return start


def carried(concept: str, first: Place, second: Place) -> list[float]:
    """AP by the text alone; scaled in each way; and scaled in each way after more marks."""
    none = Marked(np.empty((0, Model.CLIP.spec.dimensions), np.float32), np.empty(0, bool))
    rounds = TAUGHT_ROUNDS if first.truth.any() else 1
    marked = taught(ranker(concept, first, first.sets, none), first, rounds).evidence[0].marked
    by_scored, by_reference = (ranker(concept, second, p.sets, marked) for p in (second, first))
    # A collection becomes a reference with its first marks.
    marked = taught(by_reference, second, 1).evidence[0].marked
    by_both = ranker(concept, second, tuple(dict.fromkeys(first.sets + second.sets)), marked)
    later = (taught(by_scored, second, LATER_ROUNDS), taught(by_both, second, LATER_ROUNDS - 1))
    test = second.held_out
    rankers = (by_scored.given([none]), by_scored, by_reference, *later)
    return [average_precision(each.scores[test], second.truth[test]) for each in rankers]


if __name__ == "__main__":
    results: dict[str, list[list[float]]] = {}
    for title, concept, first, second in cases():
        results.setdefault(title, []).append(carried(concept, first, second))
    means = {title: np.mean(own, axis=0) for title, own in results.items()}
    for title, mean in means.items():
        show(title, mean)
    show("mean", np.mean(list(means.values()), axis=0))

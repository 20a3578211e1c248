"""The labelled sets, as collections in a home of the benchmarks' own."""

import os
import sys
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import platformdirs

from beholder.core.attributes.attribute import Attribute
from beholder.core.encoders.models import Model
from beholder.core.learning import simulation
from beholder.core.learning.evidence import Marked
from beholder.core.learning.ranker import Ranker
from beholder.core.learning.simulation import Protocol
from beholder.core.learning.stage import Stage
from beholder.core.vectors import Flags, Floats, Rows
from beholder.core.workflows.collections import collections, indexes, indexing
from beholder.core.workflows.search import simulations
from beholder.core.workflows.search.context import Search
from beholder.pages.server.served import home

SETS = ("omi", "oasis", "dog_emotion", "celeba", "eurosat", "stanford_dogs")

os.environ["BEHOLDER_HOME"] = str(platformdirs.user_cache_path("beholder-benchmarks"))
os.environ["BEHOLDER_SAE"] = "collection"
for _name in ("GROQ_API_KEY", "BEHOLDER_LLM_URL"):
    os.environ.pop(_name, None)


@dataclass(frozen=True, eq=False)
class Concept:
    dataset: str
    name: str
    files: list[str]
    truth: Flags

    def ranker(
        self,
        stage: Stage = Stage.PERSONAL,
        model: Model | None = Model.CLIP,
        attributes: tuple[Attribute, ...] = (),
    ) -> Ranker:
        search = Search(self.dataset, self.name, stage=stage, model=model, attributes=attributes)
        return simulations.unmarked_ranker(home(), search)[0]

    def curve(
        self, ranker: Ranker, protocol: Protocol, seeds: Iterable[int] = simulation.SEEDS
    ) -> Floats:
        """Held-out AP at each checkpoint."""
        halves = {seed: simulation.held_out(self.files, seed) for seed in seeds}
        runs = (
            simulation.play(ranker, self.truth, test, protocol, s) for s, test in halves.items()
        )
        return np.mean([[point.ap for point in run] for run in runs], axis=0)


def folder(dataset: str) -> Path:
    if len(sys.argv) < 2:
        sys.exit("Give the folder of the data sets. docs/results.md describes it.")
    return Path(sys.argv[1], dataset)


def concepts(dataset: str) -> Iterator[Concept]:
    if not collections.exists(home(), dataset) or collections.named(home(), dataset).pending:
        ready = [folder(dataset) / f"{model}.npz" for model in Model.built_in()]
        indexing.add(
            home(), dataset, folder(dataset) / "images", Model.built_in(), vector_files=ready
        )
    index = indexes.index(collections.named(home(), dataset))
    truth, _ = simulations.truth_from_table(home(), dataset, folder(dataset) / "concepts.csv")
    for name, images in truth.items():
        yield Concept(dataset, name, index.files, ~index.without(images))


def with_marks(ranker: Ranker, rows: Rows, relevant: Flags) -> Ranker:
    return ranker.given([Marked(each.space.raw(rows), relevant) for each in ranker.evidence])


def show(title: str, values: Iterable[float], form: str = ".3f") -> None:
    print(f"| {title} |", " | ".join(format(value, form) for value in values), "|", flush=True)

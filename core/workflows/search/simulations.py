"""Playing a labelled collection through the code that serves people. No mark is stored."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean

from beholder.core.encoders.models import Model
from beholder.core.errors import BeholderError
from beholder.core.learning import simulation
from beholder.core.learning.ranker import Ranker
from beholder.core.learning.simulation import Point, Protocol
from beholder.core.learning.stage import Stage
from beholder.core.progress import Report, silent
from beholder.core.tables.concepts import read_concepts
from beholder.core.workflows.collections import collections, indexes
from beholder.core.workflows.home import Home
from beholder.core.workflows.search import fitting, suggestions
from beholder.core.workflows.search.context import Context, Search
from beholder.core.workflows.search.ranking import attributes_in_force

Truth = Mapping[str, Collection[str]]
"""Each concept's relevant images."""


@dataclass(frozen=True)
class Simulated:
    by_concept: dict[str, list[Point]]
    """Means over the seeds."""
    notices: list[str]

    @property
    def curve(self) -> list[Point]:
        return _mean(list(self.by_concept.values()))


def truth_from_table(home: Home, collection: str, table: Path) -> tuple[Truth, str | None]:
    """Reads known labels from a table, with a notice of any rows that were left out."""
    files = collections.files(collections.named(home, collection))
    relevant, notices = read_concepts(table, files)
    images = files.images
    truth = {concept: {images[path] for path in paths} for concept, paths in relevant.items()}
    return truth, " ".join(notices) or None


def unmarked_ranker(
    home: Home, search: Search, report: Report = silent
) -> tuple[Ranker, str | None]:
    """As a new user's search would have it, with the LLM's notice."""
    context = Context(home, search, report)
    answer = suggestions.needed_answer(context)
    attributes = attributes_in_force(context, answer) if search.stage.uses_attributes else ()
    return fitting.fitted(context, search.stage, attributes).ranker, answer.notice


def simulate(
    home: Home,
    collection: str,
    truth: Truth,
    stage: Stage,
    protocol: Protocol,
    model: Model | None = None,
    report: Report = silent,
) -> Simulated:
    index = indexes.index(collections.named(home, collection))
    halves = {seed: simulation.held_out(index.files, seed) for seed in simulation.SEEDS}
    curves, notices = {}, {}
    for done, (concept, images) in enumerate(truth.items()):
        search = Search(collection, concept, stage=stage, model=model, mode=protocol.mode)
        ranker, notice = unmarked_ranker(home, search, report)
        report(f"Simulating stage {stage.title}", done, len(truth))
        relevant = ~index.without(images)
        runs = [
            list(simulation.play(ranker, relevant, test, protocol, seed))
            for seed, test in halves.items()
            if (relevant & test).any()
        ]
        if runs:
            curves[concept] = _mean(runs)
        notices[notice if runs else f'"{concept}" has no relevant image to be scored on.'] = True
    if not curves:
        raise BeholderError("No concept has a relevant image in the half that is scored.")
    return Simulated(curves, list(filter(None, notices)))


def _mean(runs: list[list[Point]]) -> list[Point]:
    return [
        Point(points[0].marks, fmean(p.ap for p in points), fmean(p.p_at_10 for p in points))
        for points in zip(*runs, strict=True)
    ]

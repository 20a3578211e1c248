"""An open run, and the answers that need more than its tags."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from beholder.core.analysis import discovery, graph, questions
from beholder.core.analysis.analysis import Analysis, Selection
from beholder.core.analysis.ontology import Ontology, spelling
from beholder.core.analysis.questions import Answer
from beholder.core.analysis.rules import Thresholds
from beholder.core.analysis.sparql import Graph, Solutions
from beholder.core.attributes.vocabulary import Namer
from beholder.core.errors import BeholderError
from beholder.core.metrics.paired import p_text
from beholder.core.names import counted
from beholder.core.progress import Report, silent
from beholder.core.tables.tags import YES
from beholder.core.vectors import Flags, Rows, top
from beholder.core.workflows.analysis import runs, tagging
from beholder.core.workflows.analysis.runs import Run
from beholder.core.workflows.collections import collections
from beholder.core.workflows.profiles import personal
from beholder.core.workflows.search.context import Context, Search
from beholder.db import marks

WORDS = 4
SHOWN = 10
ALIKE = 0.5
"""The correlation from which a tag is taken to name a group."""


@dataclass(frozen=True)
class Discovery:
    answer: Answer
    errors: dict[str, list[int]]
    """By each group's words, its most typical errors."""


class Analyzer:
    def __init__(self, run: Run, ontology: str | None = None, report: Report = silent) -> None:
        self.run, self.collection = run, collections.named(run.home, run.collection)
        results, self.images = runs.results(run)
        hierarchy = Ontology(ontology or tagging.ontology(self.collection))
        self.analysis = Analysis(results, tagging.tags(self.collection, report), hierarchy)
        self._graphs: dict[Thresholds, Graph] = {}

    def selections(self) -> dict[str, Selection]:
        """The usual and the kept ones, if all that they name is there."""
        known = {spelling(name) for name in self.analysis.nodes}
        every = tagging.USUAL_SELECTIONS | tagging.selections(self.collection)
        return {title: s for title, s in every.items() if known.issuperset(map(spelling, s.names))}

    def against(self, other: Run, selection: Selection) -> Answer:
        titles = (self.run.name, other.name)
        return questions.better(self.analysis, runs.results(other)[0], titles, selection)

    def leaning(self, report: Report = silent) -> Answer:
        """Does the run's profile lean on sex, age or ethnicity? Known while it is unchanged."""
        if self.run.profile is None:
            raise BeholderError("This run is not a profile's.")
        context = Context.of_profile(self.run.home, self.collection.name, *self.run.profile, report)
        if runs.profile_digest(context) != self.run.digest:
            return Answer(
                "This run is not of the profile and collection as they are now. "
                "Analyse the profile again to see how it leans."
            )
        scores = np.append(personal.fitted(context).model.log_odds, np.nan)
        rows = tagging.index_rows(self.collection, self.analysis.tags.files)
        return questions.leaning(self.analysis, scores[rows])

    @cached_property
    def discovery(self) -> Discovery:
        """What do the errors share that no tag names? A pair stands for the mean of its images."""
        analysis, context = (
            self.analysis,
            Context(self.run.home, Search(self.collection.name, "errors")),
        )
        in_index = np.append(tagging.index_rows(self.collection, analysis.tags.files), -1)
        rows = in_index[analysis.rows]
        usable = np.flatnonzero(rows.min(axis=1) >= 0)
        vectors, correct = (
            context.space.vectors[rows[usable]].mean(axis=1),
            analysis.correct[usable],
        )
        namer = Namer(context.space, context.embed())
        groups = discovery.error_groups(vectors, correct, namer.directions) if len(usable) else []
        if not groups:
            errors = counted(analysis.overall.errors, "error")
            return Discovery(
                Answer(
                    f"No group of like images has more of the {errors} than chance would put there."
                ),
                {},
            )
        typical, sentences = {}, []
        evidence: list[dict[str, object]] = []
        for found in groups:
            words = ", ".join(namer.nearest(found.direction, WORDS))
            tag = self._tag_like(found.members, usable)
            errors_first = top(vectors @ found.direction, SHOWN, found.members & ~correct)
            typical[words] = usable[errors_first].tolist()
            sentences.append(
                f"Errors gather in images like: {words} ({questions.against_rest(found.split)}, "
                f"{p_text(found.p)}). "
                + (f"That is much like the tag {tag}." if tag else "No tag names them.")
            )
            evidence.append(
                {
                    "in words": words,
                    "results": int(found.members.sum()),
                    "tested on": found.split.group.total,
                    "error rate": found.split.group.error_rate,
                    "rate in the rest": found.split.rest.error_rate,
                    "corrected p": found.p,
                    "like the tag": tag,
                }
            )
        return Discovery(Answer(" ".join(sentences), evidence), typical)

    def turtle(self, thresholds: Thresholds) -> bytes:
        return graph.turtle(self.analysis, thresholds)

    def sparql(self, query: str, thresholds: Thresholds) -> Solutions:
        if (store := self._graphs.get(thresholds)) is None:
            store = Graph(graph.quads(self.analysis, thresholds), self.run.home.scratch)
            self._graphs = {thresholds: store}
        return store.query(query)

    def _tag_like(self, members: Flags, among: Rows) -> str | None:
        likeness = {}
        for name, node in self.analysis.nodes.items():
            has = self.analysis.members(node)[among] == YES
            if not node.children and 0 < has.sum() < len(has):
                likeness[name] = np.corrcoef(has, members)[0, 1]
        best = max(likeness, key=likeness.__getitem__, default=None)
        return best if best and likeness[best] >= ALIKE else None


def opened(run: Run) -> Analyzer:
    """Kept until the collection, its ontology or an estimate changes."""
    collection = collections.named(run.home, run.collection)
    estimates = tagging.estimates(collection)
    with run.home.reading() as db:
        point = marks.log_point(db) if any(each.profile for each in estimates) else 0
    ontology = tagging.ontology(collection)
    key = (run, ontology, collection, estimates, point)
    return run.home.remember("analyzers", 3, key, lambda: Analyzer(run, ontology))

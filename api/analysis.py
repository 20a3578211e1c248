"""The Analyzer: where a model, or a profile, fails. Importing this imports SciPy."""

import functools
from collections.abc import Callable, Iterator, Sequence
from dataclasses import astuple, dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, TypedDict

from beholder.api import arguments, feedback
from beholder.api.arguments import PathLike, Table, Texts
from beholder.api.collection import Collection
from beholder.core.analysis import questions
from beholder.core.analysis.accuracy import Tally
from beholder.core.analysis.analysis import Group, Selection
from beholder.core.analysis.ontology import Node
from beholder.core.analysis.questions import Answer
from beholder.core.analysis.rules import Thresholds
from beholder.core.errors import BeholderError
from beholder.core.files import written_whole
from beholder.core.names import counted
from beholder.core.tables.reading import read_text
from beholder.core.tables.results import Role, Unmatched, guess, layout
from beholder.core.tables.tags import YES
from beholder.core.vectors import Flags
from beholder.core.workflows.analysis import runs
from beholder.core.workflows.analysis.analyzer import Analyzer

if TYPE_CHECKING:
    import pandas as pd

LISTED = 10


class AnalysisOptions(TypedDict, total=False):
    ontology: PathLike | None
    """A hierarchy of tags in Turtle, in the place of the collection's."""
    thresholds: Sequence[float] | None
    """The least accuracy that is rated great, good, ok and fair."""


@dataclass(frozen=True)
class Figures:
    total: int
    correct: int
    accuracy: float | None
    interval: tuple[float, float]
    """Wilson's, at 95%."""
    rating: str


@dataclass(frozen=True)
class Branch:
    """A tag, or a class of tags, with the results that have it."""

    name: str
    figures: Figures
    p: float | None
    """That it is worse than the rest, corrected for all groups. None if it was not tested."""
    worse: bool
    children: list["Branch"]


@dataclass(frozen=True, repr=False, eq=False)
class Analysis:
    """A stored run's results, or a selection of them, by the tags of their images."""

    _collection: Collection
    _run: runs.Run
    _analyzer: Callable[[], Analyzer]
    _thresholds: Thresholds
    _selection: Selection

    @classmethod
    def of(
        cls,
        collection: Collection,
        run: runs.Run,
        ontology: PathLike | None = None,
        thresholds: Sequence[float] | None = None,
    ) -> "Analysis":
        turtle = None if ontology is None else read_text(arguments.path(ontology, "ontology"))
        limits = [arguments.between(x, "thresholds", 0, 1) for x in arguments.several(thresholds)]
        if len(limits) not in (0, 4):
            raise BeholderError("Give four thresholds: for great, good, ok and fair.")

        @functools.cache  # A run that is only compared with needs none.
        def analyzer() -> Analyzer:
            with feedback.working(collection.home.on_progress) as report:
                return Analyzer(run, turtle, report)

        opened = cls(collection, run, analyzer, Thresholds(*limits), Selection())
        collection.home.notify(opened.unmatched_notice())
        return opened

    def __repr__(self) -> str:
        """The tree and the answers, as `beholder analyze` prints them."""
        return "\n".join([*self.outline(), "", *(a.sentence for a in self.answers.values())])

    @property
    def name(self) -> str:
        """The run's, under which it is stored."""
        return self._run.name

    @property
    def unmatched(self) -> list[Unmatched]:
        """The table's rows that were left out, and why."""
        return list(self._run.unmatched)

    def unmatched_notice(self, most: int | None = LISTED) -> str | None:
        lines = [f"  line {each.line}: {each.reason}" for each in self.unmatched[:most]]
        heading = f"Left out {counted(len(self.unmatched), 'row')} of {self.name}:"
        return "\n".join([heading, *lines]) if lines else None

    def select(
        self, any_of: Texts = None, all_of: Texts = None, none_of: Texts = None
    ) -> "Analysis":
        """The run's results that have one of `any_of` and all of `all_of`, and lack `none_of`."""
        given = {"any_of": any_of, "all_of": all_of, "none_of": none_of}
        selection = Selection(*(arguments.texts(tags, name) for name, tags in given.items()))
        for name in selection.names:
            self._analyzer().analysis.node(name)  # Raises for a tag that is not there.
        return replace(self, _selection=selection)

    @property
    def overall(self) -> Figures:
        return self._figures(self._tally)

    @property
    def tree(self) -> list[Branch]:
        return list(map(self._branch, self._analyzer().analysis.tree))

    @property
    def groups(self) -> "pd.DataFrame":
        """A row for each branch of the `tree` that has results."""
        from beholder.api import tables

        rows = []
        for depth, each in _walk(self.tree):
            total, correct, accuracy, interval, rating = astuple(each.figures)
            figures = (total, correct, accuracy, *interval, rating)
            rows.append((each.name, depth, *figures, each.p, each.worse))
        columns = ("total", "correct", "accuracy", "low", "high", "rating")
        return tables.of_rows(rows, "name", "depth", *columns, "p", "worse")

    def outline(self) -> Iterator[str]:
        """The `groups` as lines of text."""
        for depth, each in _walk(self.tree):
            figures, (low, high) = each.figures, each.figures.interval
            yield (
                f"{'  ' * depth + each.name:<40}{figures.total:7,}  {figures.accuracy:6.1%}  "
                f"{low:6.1%} to {high:6.1%}  {figures.rating}"
                + (", worse than the rest" if each.worse else "")
            )

    @property
    def results(self) -> "pd.DataFrame":
        """A row a result: `file`, `label`, `prediction`, `correct` and, for pairs, `other_file`."""
        from beholder.api import tables

        every = self._analyzer().analysis.results
        chosen = [each for each, is_chosen in zip(every, self._chosen, strict=True) if is_chosen]
        files = ("file", "other_file")[: len(every[0].files)]
        rows = ((*each.files, each.label, each.prediction, each.correct) for each in chosen)
        table = tables.of_rows(rows, *files, "label", "prediction", "correct")
        return self._collection._shown(table, self._analyzer().images)

    @cached_property
    def answers(self) -> dict[str, Answer]:
        """How it does on the `selection`, what gives `trouble`, and on `occlusion` and `leaning`.

        Occlusion needs regions in the ontology, and only a profile leans.
        """
        analysis = self._analyzer().analysis
        answers = {
            "selection": questions.on_selection(analysis, self._selection, self._thresholds),
            "trouble": questions.trouble(self._groups, self._tally),
        }
        if any(node.is_region for node in analysis.nodes.values()):
            answers["occlusion"] = questions.occlusion(self._groups, self._tally)
        if self._run.profile:
            with feedback.working(self._collection.home.on_progress) as report:
                answers["leaning"] = self._analyzer().leaning(report)
        return answers

    def predicted(self, label: str) -> Answer:
        """Which tags go with a label that the model predicts?"""
        return questions.associations(self._analyzer().analysis, arguments.text(label, "label"))

    def against(self, other: "Analysis") -> Answer:
        """Is this run better than another of the same collection, on the selection?"""
        if not isinstance(other, Analysis):
            raise arguments.refusal("other", "what `analyze` gives", other)
        return self._analyzer().against(other._run, self._selection)

    def discover(self) -> Answer:
        """What do the errors share that no tag names?"""
        return self._analyzer().discovery.answer

    def sparql(self, query: str) -> "pd.DataFrame":
        """Runs a query on the run's RDF graph."""
        from beholder.api import tables

        found = self._analyzer().sparql(arguments.text(query, "query"), self._thresholds)
        if found.is_cut:
            self._collection.home.notify(f"Only the first {len(found.rows):,} rows are given.")
        return tables.of_rows(found.rows, *found.columns)

    def save_turtle(self, path: PathLike) -> None:
        """Writes the run as RDF."""
        with feedback.working(), written_whole(arguments.path(path, "path")) as file:
            file.write(self._analyzer().turtle(self._thresholds))

    @cached_property
    def _chosen(self) -> Flags:
        return self._analyzer().analysis.selected(self._selection) == YES

    @cached_property
    def _groups(self) -> dict[str, Group]:
        return dict(self._analyzer().analysis.groups(self._chosen))

    @property
    def _tally(self) -> Tally:
        return Tally.of(self._analyzer().analysis.correct, self._chosen)

    def _figures(self, tally: Tally) -> Figures:
        rating = self._thresholds.rating(tally.correct, tally.total)
        return Figures(tally.total, tally.correct, tally.accuracy, tally.interval, rating)

    def _branch(self, node: Node) -> Branch:
        group, children = self._groups[node.name], list(map(self._branch, node.children))
        return Branch(node.name, self._figures(group.tally), group.p, group.is_worse, children)


def run_of(
    collection: Collection, results: Table, name: str | None, columns: Texts, truth: str | None
) -> runs.Run:
    """The stored run of this name, or else a new one from the table."""
    with arguments.table_file(results, "results") as path:
        is_name = isinstance(results, str) and not path.is_file()
        if is_name and (stored := runs.named(collection.stored, str(results))):
            return stored
        table, roles = layout(path)
    if written := " ".join(arguments.texts(columns, "columns")).replace(",", " ").split():
        roles = [arguments.choice(Role, each, "columns") for each in written]
    if roles is None:
        raise BeholderError(
            f"{path.name} has no header with `image` and `prediction`. Its first row is: "
            f"{' | '.join(table.lines[0][1])[:200]}. Name its columns, as in "
            f"--columns {','.join(guess(table))}"
        )
    usual = "results" if arguments.is_pandas(results, "DataFrame") else path.stem[:90]
    name, truth = arguments.text_or_none(name, "name"), arguments.text_or_none(truth, "truth")
    return runs.from_table(collection.stored, name or usual, table, roles, truth)


def _walk(branches: list[Branch], depth: int = 0) -> Iterator[tuple[int, Branch]]:
    for branch in branches:
        if branch.figures.total:
            yield depth, branch
            yield from _walk(branch.children, depth + 1)

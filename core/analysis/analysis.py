"""A run's results, grouped by the tags of their images."""

import difflib
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from beholder.core.analysis import rules
from beholder.core.analysis.accuracy import LEVEL, Split, Tally, worse
from beholder.core.analysis.ontology import Node, Ontology, spelling, unused_name, walk
from beholder.core.errors import BeholderError
from beholder.core.tables.results import Result
from beholder.core.tables.tags import NO, UNKNOWN, YES, Tags, Verdicts, class_tag
from beholder.core.vectors import Flags

ESTIMATE = " (estimate)"
LISTED = 50
"""Of a column's values that are too small to judge, as many as fill it up to this are listed."""


@dataclass(frozen=True)
class Selection:
    any: tuple[str, ...] = ()
    all: tuple[str, ...] = ()
    none: tuple[str, ...] = ()

    @property
    def names(self) -> tuple[str, ...]:
        return (*self.any, *self.all, *self.none)

    def __str__(self) -> str:
        either = " or ".join(self.any)
        either = f"({either})" if 1 < len(self.any) < len(self.names) else either
        parts = [either, *self.all, *(f"not {name}" for name in self.none)]
        return " and ".join(filter(None, parts)) or "all results"


@dataclass(frozen=True)
class Group:
    node: Node
    split: Split
    p: float | None
    """That it is worse than the rest, corrected for all groups. None if it was not tested."""

    @property
    def tally(self) -> Tally:
        return self.split.group

    @property
    def is_worse(self) -> bool:
        return self.p is not None and self.p < LEVEL


class Analysis:
    def __init__(self, results: Sequence[Result], tags: Tags, ontology: Ontology) -> None:
        self.results, self.tags = results, tags
        self.correct: Flags = np.array([each.correct for each in results], bool)
        self.everything: Flags = np.ones(len(results), bool)
        rows = {file: row for row, file in enumerate(tags.files)}
        self.rows = np.array([[rows.get(file, -1) for file in each.files] for each in results])
        """A result's one or two files' rows in `tags`, or -1 for a file that has gone."""
        self._verdicts: dict[str, Verdicts] = {}
        self.tree = self._tree(ontology)
        self.nodes = {node.name: node for _, node in walk(self.tree)}

    def node(self, name: str) -> Node:
        """By any spelling that leaves no doubt."""
        known = [*self.nodes, *self.tags.counts]
        found = {name} & set(known) or {n for n in known if spelling(n) == spelling(name)}
        if len(found) != 1:
            near = sorted(found) or difflib.get_close_matches(name.title(), list(self.nodes))
            hint = f" Did you mean {' or '.join(near)}?" if near else ""
            raise BeholderError(f"{name} is not the name of a single tag or class here.{hint}")
        return self.nodes.get(min(found)) or Node(min(found))

    def of_files(self, node: Node) -> Verdicts:
        """With one more at the end, unknown, for a file that has gone."""
        if node.name not in self._verdicts:
            self._verdicts[node.name] = (
                rules.any_of(map(self.of_files, node.children))
                if node.children
                else np.append(self.tags.of(node.name), np.int8(UNKNOWN))
            )
        return self._verdicts[node.name]

    def members(self, node: Node) -> Verdicts:
        return rules.any_of(self.of_files(node)[self.rows.T])

    def selected(self, selection: Selection) -> Verdicts:
        """Which results the selection holds. A pair has a tag if either of its images has it."""

        def each(names: Iterable[str]) -> list[Verdicts]:
            return [self.members(self.node(name)) for name in names]

        wanted = [np.full(len(self.results), YES, np.int8), *each(selection.all)]
        wanted += [rules.any_of(each(selection.any))] if selection.any else []
        wanted += [-verdicts for verdicts in each(selection.none)]
        return np.asarray(np.min(wanted, axis=0))

    def groups(self, among: Flags) -> Mapping[str, Group]:
        splits = {
            name: Split.of(self.correct, self.members(node) * among)
            for name, node in self.nodes.items()
        }
        tested = {n: s for n, s in splits.items() if s.group.total >= rules.SMALL and s.rest.total}
        p = dict(zip(tested, worse(list(tested.values())), strict=True))
        return {name: Group(self.nodes[name], s, p.get(name)) for name, s in splits.items()}

    @cached_property
    def overall(self) -> Tally:
        return Tally.of(self.correct, self.everything)

    def _tree(self, ontology: Ontology) -> list[Node]:
        """The ontology's classes, then the tags that it lacks, then each column of names."""
        columns = self._distinct_columns()
        values = {c: [class_tag(c, value) for value in self.tags.classes[c]] for c in columns}
        every = [*self.tags.flags, *(tag for own in values.values() for tag in own)]
        roots = ontology.over(every)
        placed = {tag for root in roots for tag in root.tags}
        taken = {*map(spelling, every), *(spelling(node.name) for _, node in walk(roots))}
        flags = [tag for tag in self.tags.flags if tag not in placed]
        families = {
            "Other tags": [tag for tag in flags if not tag.endswith(ESTIMATE)],
            "Estimates": [tag for tag in flags if tag.endswith(ESTIMATE)],
        } | {f"By {c}": self._listed(c, taken) for c in columns if not placed.issuperset(values[c])}
        return roots + [
            Node(unused_name(name, taken), tuple(map(Node, own)))
            for name, own in families.items()
            if own
        ]

    def _distinct_columns(self) -> list[str]:
        """The columns of names, but for any that repeats another, as LFW's persons its folders."""
        kept: dict[str, dict[str, list[int]]] = {}
        for column, values in self.tags.classes.items():
            own = {spelling(value): rows for value, rows in values.items()}
            if not any(
                all(set(rows) <= set(other.get(value, ())) for value, rows in own.items())
                for other in kept.values()
            ):
                kept[column] = own
        return list(kept)

    def _listed(self, column: str, taken: set[str]) -> list[str]:
        """A column's largest groups, and one group for all the others."""
        values = self.tags.classes[column]
        uses = np.bincount(self.rows[self.rows >= 0], minlength=len(self.tags.files))
        sizes = {value: int(uses[rows].sum()) for value, rows in values.items()}
        by_size = sorted(values, key=lambda value: (-sizes[value], value))
        count = max(LISTED, sum(size >= rules.SMALL for size in sizes.values()))
        listed = [class_tag(column, value) for value in by_size[:count]]
        if smaller := by_size[count:]:
            verdicts = np.zeros(len(self.tags.files) + 1, np.int8)
            verdicts[[row for rows in values.values() for row in rows]] = NO
            verdicts[[row for value in smaller for row in values[value]]] = YES
            listed.append(unused_name(f"Smaller groups by {column}", taken))
            self._verdicts[listed[-1]] = verdicts
        return listed

"""A run's results, grouped by the tags of their images."""

import difflib
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from core.analysis import rules
from core.analysis.accuracy import LEVEL, Split, Tally, worse
from core.analysis.ontology import Node, Ontology, spelling, walk
from core.datasets.tags import UNKNOWN, YES, Tags, Verdicts, class_tag
from core.errors import BeholderError
from core.tables.results import Result
from core.vectors import Flags

ESTIMATE = " (estimate)"
LISTED = 50
"""Of a column's values that are too small to judge, as many as fill it up to this are nodes."""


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
        self.tree = ontology.over(self._families())
        self.nodes = {node.name: node for _, node in walk(self.tree)}
        self._verdicts: dict[str, Verdicts] = {}

    def node(self, name: str) -> Node:
        """By any spelling that leaves no doubt."""
        known = [*self.nodes, *self.tags.counts]
        found = {name} & set(known) or {n for n in known if spelling(n) == spelling(name)}
        if len(found) != 1:
            near = sorted(found) or difflib.get_close_matches(name.title(), list(self.nodes))
            hint = f" Did you mean {' or '.join(near)}?" if near else ""
            raise BeholderError(f"No one tag or class is named {name}.{hint}")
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
        return self._either(self.of_files(node))

    def selected(self, selection: Selection) -> Verdicts:
        """A pair is chosen if one of its images meets `any` and `all`, and neither meets `none`."""

        def each(names: Iterable[str]) -> list[Verdicts]:
            return [self.of_files(self.node(name)) for name in names]

        wanted = [np.full(len(self.tags.files) + 1, YES, np.int8), *each(selection.all)]
        wanted += [rules.any_of(each(selection.any))] if selection.any else []
        unwanted = [-self._either(verdicts) for verdicts in each(selection.none)]
        return np.asarray(np.min([self._either(np.min(wanted, axis=0)), *unwanted], axis=0))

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

    def _either(self, of_files: Verdicts) -> Verdicts:
        return rules.any_of(of_files[self.rows.T])

    def _families(self) -> dict[str, list[str]]:
        families = {
            "Other tags": [tag for tag in self.tags.flags if not tag.endswith(ESTIMATE)],
            "Estimates": [tag for tag in self.tags.flags if tag.endswith(ESTIMATE)],
        }
        uses = np.bincount(self.rows[self.rows >= 0], minlength=len(self.tags.files))
        seen: set[str] = set()
        for column, values in self.tags.classes.items():
            if (own := set(map(spelling, values))) <= seen:  # As LFW's persons and its folders.
                continue
            seen |= own
            sizes = sorted((-int(uses[rows].sum()), value) for value, rows in values.items())
            families[f"By {column}"] = [
                class_tag(column, value)
                for place, (size, value) in enumerate(sizes)
                if place < LISTED or -size >= rules.SMALL
            ]
        return families

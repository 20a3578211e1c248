"""A collection's tags, each as one verdict a file."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from beholder.core import names

Verdicts: TypeAlias = NDArray[np.int8]
"""YES, UNKNOWN or NO, so that max is "or", min is "and", and minus is "not"."""
YES, UNKNOWN, NO = 1, 0, -1
CLASS = ("label", "class", "category", "breed", "tag", "tags", "folder")
"""Columns whose values are tags as they stand. Another's have its heading in front."""


def class_tag(column: str, value: str) -> str:
    return value if names.key(column) in CLASS else f"{column}: {value}"


def packed(tags: Mapping[str, bool], columns: Sequence[str]) -> str:
    """A character a column: 1, 0, or ? for unknown."""
    return "".join(["?" if name not in tags else "01"[tags[name]] for name in columns])


def unpacked(flags: str, columns: Sequence[str]) -> dict[str, bool]:
    """The known tags among those that were `packed`."""
    return {name: flag == "1" for name, flag in zip(columns, flags, strict=False) if flag != "?"}


@dataclass(frozen=True, eq=False)
class Tags:
    files: list[str]
    flags: dict[str, Verdicts]
    """The tags that are a yes or no of their own."""
    classes: dict[str, dict[str, list[int]]]
    """For the folders and each column of names: the files' rows, by value."""

    @classmethod
    def unpacked(
        cls, columns: Sequence[str], facts: Mapping[str, tuple[str, Mapping[str, list[str]]]]
    ) -> "Tags":
        """From each file's `packed` tags and its classes."""
        text = "".join(flags.ljust(len(columns), "?") for flags, _ in facts.values())
        codes = np.frombuffer(text.encode(), "S1").reshape(len(facts), len(columns)).T
        verdicts = np.ascontiguousarray((codes == b"1").astype(np.int8) - (codes == b"0"))
        classes: dict[str, dict[str, list[int]]] = defaultdict(lambda: defaultdict(list))
        for row, (_, own) in enumerate(facts.values()):
            for column, values in own.items():
                for value in values:
                    classes[column][value].append(row)
        return cls(list(facts), dict(zip(columns, verdicts, strict=True)), dict(classes))

    @cached_property
    def counts(self) -> dict[str, int]:
        """How many files have each tag."""
        return {tag: len(self.classes[c][value]) for tag, (c, value) in self._values.items()} | {
            tag: int((verdicts == YES).sum()) for tag, verdicts in self.flags.items()
        }

    def of(self, tag: str) -> Verdicts:
        """A file with another value in the tag's column lacks the tag."""
        if tag in self.flags:
            return self.flags[tag]
        column, value = self._values[tag]
        verdicts = self._otherwise[column].copy()
        verdicts[self.classes[column][value]] = YES
        return verdicts

    def values(self, name: str) -> dict[str, str]:
        """Each file's one value in a column of names or, as yes or no, for a tag."""
        if name in self.classes:
            return {self.files[r]: v for v, rows in self.classes[name].items() for r in rows}
        known = zip(self.files, self.of(name).tolist(), strict=True)
        return {file: "yes" if verdict == YES else "no" for file, verdict in known if verdict}

    @cached_property
    def _values(self) -> dict[str, tuple[str, str]]:
        return {class_tag(c, v): (c, v) for c, values in self.classes.items() for v in values}

    @cached_property
    def _otherwise(self) -> dict[str, Verdicts]:
        verdicts = {column: np.zeros(len(self.files), np.int8) for column in self.classes}
        for column, values in self.classes.items():
            verdicts[column][[row for rows in values.values() for row in rows]] = NO
        return verdicts

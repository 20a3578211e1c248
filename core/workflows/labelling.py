"""A label for every image, and an honest estimate of how good they are."""

from collections.abc import Iterator
from dataclasses import astuple, dataclass
from functools import cached_property

import numpy as np

from core.errors import BeholderError
from core.judgment import Judgment, decided
from core.names import counted
from core.personal import audit
from core.personal.posterior import sigmoid
from core.steering.stage import Stage
from core.vectors import Flags, Floats, Rows, top
from core.workflows import collections, personal, rounds
from core.workflows.ranking import Ranking
from core.workflows.rounds import Kind, Round
from core.workflows.search import Context

THRESHOLD = 0.5


@dataclass(frozen=True)
class Label:
    file: str
    probability: float
    """The model's, also where the user's mark overrules it."""
    label: Judgment
    source: str
    """`mark` or `prediction`."""


class Labelling:
    def __init__(self, context: Context, threshold: float = THRESHOLD) -> None:
        self.context, self.profile, self.threshold = context, context.own_profile, threshold
        self.log_odds = personal.fitted(context).model.log_odds
        self.probabilities: Floats = sigmoid(self.log_odds)
        self.unmarked: Flags = context.index.without(self.profile.marks)
        self.predicted: Flags = self.unmarked & (self.probabilities >= threshold)

    @cached_property
    def marks(self) -> dict[str, Judgment]:
        """The profile's, in this collection."""
        return {i: mark for i, mark in self.profile.marks.items() if i in self.context.index.rows}

    @property
    def summary(self) -> str:
        return (
            f"You marked {counted(len(self.marks), 'image')}, {self._found:,} as relevant. "
            f"Of the other {self.unmarked.sum():,}, the model calls "
            f"{self.predicted.sum():,} relevant."
        )

    def labels(self) -> Iterator[Label]:
        """One a file, the likeliest first."""
        index, collection = self.context.index, self.context.collection
        files = collections.images_by_path(collection)
        if collection.pending or any(image not in index.rows for image in files.values()):
            raise BeholderError(f"{collection.name} is not fully indexed. Refresh it, or wait.")
        chances = self.probabilities.tolist()
        for file, image in sorted(files.items(), key=lambda each: -chances[index.rows[each[1]]]):
            row = index.rows[image]
            guess = Judgment.RELEVANT if self.predicted[row] else Judgment.IRRELEVANT
            source = "mark" if image in self.marks else "prediction"
            yield Label(file, chances[row], self.marks.get(image, guess), source)

    def borderline(self, count: int) -> tuple[dict[str, float], dict[str, float]]:
        """The unmarked images just above the threshold and just below, with their probabilities."""
        above = top(-self.probabilities, count, self.predicted)[::-1]
        below = top(self.probabilities, count, self.unmarked & ~self.predicted)
        return self._chances(above), self._chances(below)

    def start_audit(self) -> Round:
        drawn = self._chances(audit.draw(self.log_odds, self.unmarked, np.random.default_rng()))
        attributes = personal.fitted(self.context).attributes
        sample = Ranking(
            Stage.PERSONAL,
            True,
            self.context.models,
            {},
            attributes,
            None,
            None,
            list(drawn),
            list(drawn.values()),
        )
        return rounds.record(self.context, Kind.AUDIT, [sample])

    def unfinished_audit(self) -> Round | None:
        where = {"profile_id": self.profile.id, "collection_id": self.context.collection.id}
        audits = rounds.latest([Kind.AUDIT], None, **where)
        return next((each for each in audits if set(each.pool) - self.profile.marks.keys()), None)

    @cached_property
    def audited(self) -> dict[str, bool]:
        return {i: yes for i, yes in decided(self.marks).items() if i in self.profile.audited}

    def quality(self) -> audit.Quality | None:
        """None until an audit is finished: a part of one, chosen by eye, is no random sample."""
        if not self.audited or self.unfinished_audit():
            return None
        rows = [self.context.index.rows[image] for image in self.audited]
        relevant = np.array(list(self.audited.values()))
        return audit.quality(
            self.log_odds[rows], relevant, self.log_odds[self.unmarked], self.threshold
        )

    def readings(self, quality: audit.Quality) -> list[tuple[str, str, str]]:
        """Each estimate's name, value and interval, as text."""
        shares = {
            "Precision of predictions": quality.precision,
            "Recall of predictions": quality.recall,
        }
        texts = {name: [f"{x:.0%}" for x in astuple(e)] for name, e in shares.items() if e}
        texts["Relevant images in all"] = [
            f"{x + self._found:,.0f}" for x in astuple(quality.relevant)
        ]
        return [
            (name, x, f"{audit.LEVEL:.0%} interval {low} to {high}")
            for name, (x, low, high) in texts.items()
        ]

    @property
    def _found(self) -> int:
        return sum(decided(self.marks).values())

    def _chances(self, rows: Rows) -> dict[str, float]:
        return {self.context.index.images[row]: float(self.probabilities[row]) for row in rows}

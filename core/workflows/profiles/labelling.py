"""A label for every image, and an honest estimate of how good they are."""

from collections.abc import Iterator
from dataclasses import astuple, dataclass
from functools import cached_property

import numpy as np

from beholder.core.errors import BeholderError
from beholder.core.index.index import Index
from beholder.core.judgment import Judgment, decided
from beholder.core.learning import audit
from beholder.core.learning.likelihoods import sigmoid
from beholder.core.learning.stage import Stage
from beholder.core.names import counted
from beholder.core.vectors import Flags, Floats, Rows, top
from beholder.core.workflows.collections import collections
from beholder.core.workflows.collections.collections import Collection
from beholder.core.workflows.profiles import personal
from beholder.core.workflows.search.context import Context
from beholder.core.workflows.search.ranking import Ranking, RankingSettings
from beholder.core.workflows.sessions import rounds
from beholder.core.workflows.sessions.rounds import Kind, Round

SAME = 1e-3
"""Probabilities that are this close come from one model, fitted twice."""


@dataclass(frozen=True)
class Label:
    file: str
    probability: float
    """The model's, also where the user's mark overrules it."""
    label: Judgment
    source: str
    """`mark` or `prediction`."""


class Labelling:
    def __init__(self, context: Context, threshold: float | None = None) -> None:
        """Without a `threshold`, the one that is kept with the profile applies."""
        self.context, self.profile = context, context.own_profile
        self.threshold = self.profile.threshold if threshold is None else threshold
        self.log_odds = personal.fitted(context).model.log_odds
        self.probabilities: Floats = sigmoid(self.log_odds)
        self.unmarked: Flags = context.index.without(self.profile.marks)
        self.predicted: Flags = self.unmarked & (self.probabilities >= self.threshold)

    @cached_property
    def marks(self) -> dict[str, Judgment]:
        """The profile's, in this collection."""
        return {i: mark for i, mark in self.profile.marks.items() if i in self.context.index.rows}

    @property
    def summary(self) -> str:
        """What an export holds. Like the export, it counts each copy of an image."""
        index = self.context.index
        copies = _copies(index, self.context.collection)
        relevant = ~index.without(image for image, yes in decided(self.marks).items() if yes)
        marked, found, others, predicted = (
            int(copies[flags].sum())
            for flags in (~self.unmarked, relevant, self.unmarked, self.predicted)
        )
        has_copies = marked + others > len(index.images)
        return (
            f"You marked {counted(marked, 'image')}, {found:,} as relevant. "
            f"Of the other {others:,}, the model calls {predicted:,} relevant."
            + " Each copy of an image is counted."
            * has_copies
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
            RankingSettings(len(drawn), references=self.context.references),
            attributes,
            None,
            None,
            list(drawn),
            list(drawn.values()),
        )
        return rounds.record(self.context, Kind.AUDIT, [sample], anew=True)

    def unfinished_audit(self) -> Round | None:
        audits = filter(self._is_current, self._audits)
        return next((each for each in audits if set(each.pool) - self.profile.marks.keys()), None)

    @property
    def audit_notice(self) -> str | None:
        """Why earlier audits give no estimates, if that is so."""
        if not self._audits or any(map(self._is_current, self._audits)):
            return None
        return "The model has changed since your last audit, so only a new one can measure it."

    @cached_property
    def audited(self) -> dict[str, bool]:
        """The marks on the images that were drawn to audit the model as it is now."""
        drawn = {image for each in filter(self._is_current, self._audits) for image in each.pool}
        return {image: yes for image, yes in decided(self.marks).items() if image in drawn}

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

    @cached_property
    def _audits(self) -> list[Round]:
        where = {"profile_id": self.profile.id, "collection_id": self.context.collection.id}
        return rounds.latest(self.context.home, [Kind.AUDIT], None, **where)

    def _is_current(self, drawn: Round) -> bool:
        """Whether today's scores drew an audit. The estimates hold their level only then."""
        (sample,), rows = drawn.rankings, self.context.index.rows
        return all(
            image in rows and abs(self.probabilities[rows[image]] - then) < SAME
            for image, then in zip(sample.images, sample.scores, strict=True)
        )

    @property
    def _found(self) -> int:
        return sum(decided(self.marks).values())

    def _chances(self, rows: Rows) -> dict[str, float]:
        return {self.context.index.images[row]: float(self.probabilities[row]) for row in rows}


def _copies(index: Index, collection: Collection) -> Rows:
    """How many files hold each image. It is kept, as every move of the threshold asks."""
    if "copies" not in index.derived:
        images = collections.images_by_path(collection).values()
        rows = np.fromiter((index.rows[image] for image in images if image in index.rows), int)
        index.derived["copies"] = np.bincount(rows, minlength=len(index.images))
    return index.derived["copies"]

"""Rounds on record: rankings as they were shown, with the marks that score them."""

import hashlib
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import asdict, dataclass, field, replace
from datetime import datetime
from enum import StrEnum
from functools import cached_property, partial
from operator import attrgetter
from typing import Any

from beholder.core import names
from beholder.core.attributes.attribute import Attribute
from beholder.core.encoders.models import Model
from beholder.core.judgment import Judgment, decided
from beholder.core.learning.stage import Stage
from beholder.core.metrics import measures
from beholder.core.workflows.home import Home
from beholder.core.workflows.profiles import profiles
from beholder.core.workflows.search.context import Context, Search
from beholder.core.workflows.search.ranking import (
    Ranking,
    RankingSettings,
    rank_as_given,
    recipe_of,
)
from beholder.core.workflows.sessions import sessions
from beholder.db import marks, models
from beholder.db import sessions as queries
from beholder.db.database import Db

K = 10
"""The depth of P@k and nDCG, and of each ranking in a pool."""


class Kind(StrEnum):
    FIND = "find"
    BLIND = "blind"
    COMPARE = "compare"
    TEACH = "teach"
    AUDIT = "audit"
    STUDY = "study"

    @property
    def is_scored(self) -> bool:
        """Images chosen to teach or to audit the model are no attempt at relevant ones."""
        return self not in (Kind.TEACH, Kind.AUDIT)


@dataclass(frozen=True)
class Round:
    home: Home = field(repr=False, compare=False)
    id: int
    session_id: int
    is_open: bool
    kind: Kind
    shown_at: datetime
    user: str
    concept: str
    profile_id: int
    profile_uid: str
    collection: str
    collection_id: int
    query: str
    log_point: int
    passed_over: tuple[str, ...]
    rankings: tuple[Ranking, ...]
    marks: dict[str, Judgment]
    """On its images: as they stand, or as they stood when its session closed.

    Those made on the round itself always count: it can stay on screen after its session has closed.
    """

    @cached_property
    def pool(self) -> list[str]:
        """Each image once. A blind round's order says nothing of who ranked what."""
        images = list(dict.fromkeys(image for ranking in self.rankings for image in ranking.images))
        if self.kind is Kind.BLIND:
            images.sort(key=lambda image: hashlib.sha256(f"{self.id}:{image}".encode()).digest())
        return images

    @cached_property
    def qrels(self) -> dict[str, bool]:
        return decided(self.marks)

    @cached_property
    def scored(self) -> list[Ranking]:
        """The rankings that have a score. As with trec_eval, one with nothing judged has none."""
        judged = (
            each for each in self.rankings if not self.qrels.keys().isdisjoint(each.images[:K])
        )
        return list(judged) if self.kind.is_scored else []

    @property
    def is_complete(self) -> bool:
        return len(self.marks) == len(self.pool)

    def precision(self, ranking: Ranking, k: int = K) -> measures.Precision:
        return measures.precision(ranking.images, self.qrels, k)

    def ndcg(self, ranking: Ranking, k: int = K) -> float:
        return measures.ndcg(ranking.images, self.qrels, k)

    @property
    def stage(self) -> Stage:
        """In a blind round, the one that is set against stage 1."""
        return self.rankings[-1].stage

    def steered(self, uses_profile: bool) -> list[Ranking]:
        return [each for each in self.rankings[1:] if each.uses_profile == uses_profile]


def record(
    context: Context,
    kind: Kind,
    rankings: Sequence[Ranking],
    passed_over: Sequence[str] = (),
    anew: bool = False,
) -> Round:
    """Stores the rankings in the user's current session, before anything in them is marked.

    If the session has this very round already, gives that, so its marks are not scored twice.
    """
    home, search = context.home, context.search
    with home.writing() as db:
        profile = profiles.profile_row(db, search.user or "", search.concept_name)
        session = sessions.current_row(db, profile.user)
        values = {
            "session_id": session.id,
            "profile_id": profile.id,
            "collection_id": context.collection.id,
            "kind": kind,
            "query": search.query,
        }
        similar = [] if anew else queries.unmarked_since(db, **values)
        for twin in from_rows(home, db, similar):
            if twin.passed_over == tuple(passed_over) and all(
                map(_is_same, twin.rankings, rankings)
            ):
                return twin
        values |= {"log_point": context.point, "passed_over": list(passed_over)}
        row = queries.add_rankings(db, queries.add_round(db, **values), map(asdict, rankings))
        return from_rows(home, db, [row])[0]


def extend(shown: Round, rankings: Iterable[Ranking]) -> Round:
    """Adds rankings to a round, but for those that another tab has added meanwhile."""
    with shown.home.writing() as db:
        (now,) = from_rows(shown.home, db, [queries.require_round(db, shown.id)])
        there = {each.condition for each in now.rankings}
        new = (asdict(each) for each in rankings if each.condition not in there)
        return from_rows(shown.home, db, [queries.add_rankings(db, shown.id, new)])[0]


def discard(shown: Round) -> None:
    """Erases a round. Its marks stay."""
    with shown.home.writing() as db:
        queries.remove_round(db, shown.id)


def with_todays_marks(shown: Round) -> Round:
    """For a round that is still on someone's screen when its session closes."""
    profile = None if shown.is_open else profiles.by_id(shown.home, shown.profile_id, None)
    if profile is None:
        return shown
    return replace(shown, marks={i: profile.marks[i] for i in shown.pool if i in profile.marks})


def find(home: Home, round_id: int) -> Round | None:
    with home.reading() as db:
        return next(iter(from_rows(home, db, queries.last_rounds(db, Kind, 1, id=round_id))), None)


def latest(home: Home, kinds: Iterable[Kind], most: int | None, **ids: int) -> list[Round]:
    """The newest first, of one `session_id`, `profile_id` or `collection_id`."""
    with home.reading() as db:
        return from_rows(home, db, queries.last_rounds(db, kinds, most, **ids))


def of_sessions(home: Home, session_ids: Iterable[int]) -> list[Round]:
    """The oldest first."""
    with home.reading() as db:
        return from_rows(home, db, queries.rounds(db, session_ids))


def of_concept(home: Home, concept: str | None, shown: list[Round]) -> list[Round]:
    """Those of one concept, or all."""
    if concept is None:
        return shown
    with home.reading() as db:
        named = set(queries.profiles_named(db, names.key(concept)))
    return [each for each in shown if each.profile_id in named]


def reproduce(
    shown: Round, ranking: Ranking, pinned: Callable[..., Context] | None = None
) -> Ranking:
    """From the record alone. It is the same while the collection and the log's past are.

    A study gives the search on what it has `pinned`.
    """
    model = ranking.models[0] if len(ranking.models) == 1 else None
    search = Search(shown.collection, shown.query, shown.user, model=model)
    context = (pinned or partial(Context, shown.home))(search, point=shown.log_point)
    context.profile = profiles.by_id(shown.home, shown.profile_id, shown.log_point)
    others = (profiles.by_id(shown.home, each, shown.log_point) for each in ranking.settings.group)
    context.group = [each for each in others if each]
    return rank_as_given(context, recipe_of(ranking, shown.passed_over))


def from_rows(home: Home, db: Db, rows: Sequence[models.Round]) -> list[Round]:
    history: dict[tuple[int, str], list[Any]] = defaultdict(list)
    shown = {image for row in rows for ranking in row.rankings for image in ranking.images}
    for mark in marks.on_images(db, {row.profile_id for row in rows}, shown):
        history[mark.profile_id, mark.image].append(mark)

    def scoring_marks(row: models.Round) -> dict[str, Judgment]:
        point = row.session.closing_point
        images = dict.fromkeys(image for ranking in row.rankings for image in ranking.images)
        made = (mark for image in images for mark in history.get((row.profile_id, image), ()))
        return profiles.standing(
            m for m in made if point is None or m.id <= point or m.round_id == row.id
        )

    return [
        Round(
            home,
            row.id,
            row.session_id,
            sessions.is_open(row.session)
            and not row.profile.merged_into_id
            and bool(row.collection.key),
            Kind(row.kind),
            row.created_at.astimezone(),
            row.profile.user.name,
            row.profile.name,
            row.profile_id,
            row.profile.uid,
            row.collection.name,
            row.collection_id,
            row.query,
            row.log_point,
            tuple(row.passed_over),
            tuple(map(_ranking, row.rankings)),
            scoring_marks(row),
        )
        for row in rows
    ]


def _is_same(one: Ranking, other: Ranking) -> bool:
    """Scores are not compared, as a second fit can differ in the last digits."""
    parts = attrgetter("stage", "uses_profile", "models", "attributes", "images")
    return bool(parts(one) == parts(other))


def _ranking(row: models.Ranking) -> Ranking:
    return Ranking(
        Stage(row.stage),
        row.uses_profile,
        tuple(map(Model, row.models)),
        RankingSettings.from_record(row.settings),
        tuple(map(Attribute.from_record, row.attributes)),
        row.suggestion_id,
        row.sae,
        row.images,
        row.scores,
    )

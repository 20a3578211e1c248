"""The numbers of past sessions. Means use P@k's lower bound, beside the share judged."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass
from statistics import fmean
from typing import TYPE_CHECKING, Literal, TypeAlias, TypeVar

from beholder.core import names
from beholder.core.learning.stage import Stage
from beholder.core.workflows.sessions.rounds import K, Round

if TYPE_CHECKING:
    from beholder.core.metrics.paired import Paired

Measure: TypeAlias = Literal["p_at_5", "p_at_10", "ndcg_at_10"]
MEASURES: dict[Measure, str] = {"p_at_10": "P@10", "p_at_5": "P@5", "ndcg_at_10": "nDCG@10"}
Key = TypeVar("Key", bound=Hashable)


@dataclass(frozen=True)
class Score:
    """One ranking's."""

    session: int
    round: int
    kind: str
    user: str
    concept: str
    query: str
    stage: int
    condition: str
    p_at_5: float
    p_at_10: float
    p_at_10_high: float
    ndcg_at_10: float
    judged: float
    """The share of the top ten that is marked relevant or irrelevant."""
    all_marked: bool
    """Each of the top ten has a mark, if only unsure."""


@dataclass(frozen=True)
class Mean:
    rankings: int
    p_at_5: float
    p_at_10: float
    p_at_10_high: float
    ndcg_at_10: float
    judged: float


@dataclass(frozen=True)
class AgainstBaseline:
    condition: str
    by_concept: dict[str, tuple[float, float]]
    """Stage 1's mean and the condition's, over the rounds in which both were marked."""
    judged: tuple[float, float]
    test: "Paired"
    corrected_p: float


def scores(rounds: Iterable[Round]) -> list[Score]:
    return [
        Score(
            shown.session_id,
            shown.id,
            shown.kind.value,
            shown.user,
            shown.concept,
            shown.query,
            ranking.stage.value,
            ranking.condition,
            shown.precision(ranking, 5).low,
            (at_ten := shown.precision(ranking)).low,
            at_ten.high,
            shown.ndcg(ranking),
            at_ten.share_judged,
            all(image in shown.marks for image in ranking.images[:K]),
        )
        for shown in rounds
        for ranking in shown.scored
    ]


def grouped(scored: Iterable[Score], by: Callable[[Score], Key]) -> dict[Key, list[Score]]:
    groups = defaultdict(list)
    for score in scored:
        groups[by(score)].append(score)
    return dict(groups)


def mean(scored: Sequence[Score]) -> Mean:
    fields = ("p_at_5", "p_at_10", "p_at_10_high", "ndcg_at_10", "judged")
    return Mean(len(scored), *(fmean(getattr(score, name) for score in scored) for name in fields))


def by_condition(scored: Iterable[Score]) -> dict[str, Mean]:
    groups = grouped(scored, lambda score: score.condition)
    return {condition: mean(groups[condition]) for condition in sorted(groups)}


def gains(scored: Sequence[Score]) -> list[tuple[Score, Score]]:
    """(stage 1's score, another's) for each ranking that shared a round with stage 1.

    Both must be fully marked, or the one that got more attention would look better.
    """
    scored = [score for score in scored if score.all_marked]
    baselines = {score.round: score for score in scored if score.stage == Stage.BASELINE}
    others = (score for score in scored if score.stage != Stage.BASELINE)
    return [(baselines[score.round], score) for score in others if score.round in baselines]


def against_baseline(scored: Sequence[Score], measure: Measure) -> list[AgainstBaseline]:
    """Paired over concepts, since rounds of one concept are not independent."""
    from beholder.core.metrics.paired import holm, paired

    pairs: dict[str, dict[str, list[tuple[Score, Score]]]] = defaultdict(lambda: defaultdict(list))
    for baseline, other in gains(scored):
        pairs[other.condition][names.key(other.concept)].append((baseline, other))

    def means(rounds: Iterable[tuple[Score, Score]], field: str) -> tuple[float, float]:
        first, second = (
            fmean(getattr(s, field) for s in side) for side in zip(*rounds, strict=True)
        )
        return first, second

    tables = {
        condition: {rounds[0][1].concept: means(rounds, measure) for rounds in concepts.values()}
        for condition, concepts in sorted(pairs.items())
    }
    tests = [paired(*zip(*table.values(), strict=True)) for table in tables.values()]
    return [
        AgainstBaseline(
            condition,
            table,
            means((pair for rounds in pairs[condition].values() for pair in rounds), "judged"),
            test,
            p,
        )
        for (condition, table), test, p in zip(
            tables.items(), tests, holm([test.p for test in tests]), strict=True
        )
    ]

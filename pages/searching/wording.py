"""A round's numbers in words."""

from beholder.core.workflows.search.ranking import Ranking
from beholder.core.workflows.sessions.rounds import K, Kind, Round


def summary(shown: Round, ranking: Ranking, between: str = " · ") -> str:
    if not shown.kind.is_scored:
        marked = f"{len(shown.marks)} of {len(shown.pool)} marked"
        return f"{marked}{between}chosen to {shown.kind}, so no P@{K}"
    at_k = shown.precision(ranking)
    return f"P@{K} {at_k.span}{between}{at_k.judged} of {at_k.shown} judged"


def headline(shown: Round) -> str:
    spans = [shown.precision(ranking).span for ranking in shown.rankings]
    return f"{spans[1]} against stage 1's {spans[0]}" if shown.kind is Kind.BLIND else spans[0]


def verdict(shown: Round) -> str:
    """A blind round's comes last: P@k moving with a mark would tell whose image that was."""
    if not shown.pool:
        return ""
    if shown.kind is not Kind.BLIND:
        return summary(shown, shown.rankings[0])
    if not shown.is_complete:
        return (
            f"Blind check: mark all {len(shown.pool)} to see the result ({len(shown.marks)} done)"
        )
    first, other = map(shown.precision, shown.rankings)
    gain = f"{other.low - first.low:+.1f}"
    unsure = "" if len(shown.qrels) == len(shown.pool) else " in sure hits"
    return f"Blind check: P@{K} {headline(shown)}, a difference of {gain}{unsure}"

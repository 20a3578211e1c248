"""Sessions, with what was marked in them and how their rankings did."""

from dataclasses import dataclass

from beholder.core.workflows.home import Home
from beholder.core.workflows.sessions import metrics, rounds, sessions
from beholder.core.workflows.sessions.metrics import Mean, Score


@dataclass(frozen=True)
class SessionSummary:
    session: sessions.Session
    marks: dict[str, int]
    """How many images were marked, by concept."""
    metrics: dict[str, Mean]
    """By condition."""
    rankings: list[Score]


def summaries(home: Home, user: str | None) -> list[SessionSummary]:
    """One user's sessions, or everyone's, the newest first."""
    found = sessions.matching(home, sessions.Filter(user))
    made = sessions.marks_made(home, found)
    scores = metrics.scores(rounds.of_sessions(home, (session.id for session in found)))
    by_session = metrics.grouped(scores, lambda score: score.session)
    own = {session.id: by_session.get(session.id, []) for session in found}
    return [
        SessionSummary(each, made[each.id], metrics.by_condition(own[each.id]), own[each.id])
        for each in found
    ]

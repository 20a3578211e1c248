"""Which round a search's screen shows next: the one that it has, or a new one."""

from collections.abc import Sequence
from concurrent.futures import Future
from enum import Enum, auto

from beholder.core.workflows.home import Home
from beholder.core.workflows.search import new_rounds, suggestions
from beholder.core.workflows.search.context import Context
from beholder.core.workflows.search.ranking import Ranking, attributes_in_force
from beholder.core.workflows.search.suggestions import Suggested
from beholder.core.workflows.sessions import rounds, sessions
from beholder.core.workflows.sessions.rounds import Kind, Round


class Wish(Enum):
    """What the user has asked for, besides the search itself."""

    NEXT = auto()
    """Other images than those on screen."""
    RANK_AGAIN = auto()
    BLIND_CHECK = auto()


def last_shown(home: Home, user: str, kinds: Sequence[Kind]) -> Round | None:
    """The round to go on with in the user's open session."""
    session = sessions.current(home, user)
    latest = rounds.latest(home, kinds, 1, session_id=session.id) if session else []
    # A long list was asked for on the command line.
    return next((r for r in latest if len(r.rankings[0].images) <= new_rounds.BATCH), None)


def is_of_search(shown: Round, context: Context) -> bool:
    return (
        context.profile is not None
        and (shown.profile_id, shown.query) == (context.profile.id, context.search.query)
        and shown.collection_id == context.collection.id
        and shown.rankings[-1].models == context.models_for(shown.stage)
    )


def search_round(
    context: Context, shown: Round | None, wish: Wish | None, asked: Future[Suggested] | None
) -> Round:
    """The round for the Search page. It never waits for the LLM, whose answer is `asked`."""
    is_current = shown and is_of_search(shown, context) and shown.stage is context.search.stage
    if shown and is_current and wish is None:
        return shown
    if asked is None:
        answer = Suggested()
    else:
        answer = asked.result() if asked.done() else suggestions.last_answer(context)
    if wish is Wish.BLIND_CHECK:
        return new_rounds.blind(context, answer)
    return new_rounds.batch(context, answer, shown if is_current and wish is Wish.NEXT else None)


def comparison(
    context: Context,
    shown: Round | None,
    wish: Wish | None,
    asked: Future[Suggested],
    uses_profile: bool,
) -> Round:
    """The round for the Compare page: stage 1 at once, and the others when the LLM has answered."""
    if shown is None or not is_of_search(shown, context):
        shown = new_rounds.start_comparison(context)
    elif wish is Wish.NEXT:
        anew = any(is_outdated(each, context, asked) for each in shown.steered(uses_profile))
        shown = new_rounds.start_comparison(context, anew)
    if not asked.done() or shown.steered(uses_profile):
        return shown
    then = Context(context.home, context.search, context.report, shown.log_point)
    return new_rounds.compare(then, shown, asked.result(), uses_profile)


def is_outdated(ranking: Ranking, context: Context, asked: Future[Suggested]) -> bool:
    """Whether the attributes have changed since the ranking was made."""
    if not (asked.done() and ranking.stage.uses_attributes):
        return False
    return ranking.attributes != attributes_in_force(context, asked.result(), ranking.uses_profile)

"""The searches that people run: a batch, a blind round, and all stages at once."""

import unicodedata
from dataclasses import dataclass, replace

from beholder.core.encoders.models import Model
from beholder.core.learning.stage import DEFAULT_STAGE, Stage
from beholder.core.progress import Report, silent
from beholder.core.workflows.collections import embeddings
from beholder.core.workflows.home import Home
from beholder.core.workflows.profiles import profiles
from beholder.core.workflows.search import suggestions
from beholder.core.workflows.search.context import Context, Search
from beholder.core.workflows.search.ranking import Ranking, Recipe, rank, rank_as_given
from beholder.core.workflows.search.suggestions import Suggested
from beholder.core.workflows.sessions import rounds
from beholder.core.workflows.sessions.rounds import K, Kind, Round

BATCH = 24


@dataclass(frozen=True)
class TopResults:
    ranking: Ranking
    files: list[str]
    notices: list[str]


def top_results(home: Home, search: Search, k: int, report: Report = silent) -> TopResults:
    """Waits for the LLM if the stage needs it. With a user, the ranking is recorded."""
    if search.concept is None:
        query = profiles.query_for(home, search.user, search.query)
        search = replace(search, query=query, concept=search.query)
    context = Context(home, search, report)
    answer = suggestions.needed_answer(context)
    ranking = rank(context, answer, Recipe(search.stage, k, mode=search.mode))
    if search.user is not None:
        rounds.record(context, Kind(search.mode), [ranking])
    files = [context.index.files[context.index.rows[image]] for image in ranking.images]
    return TopResults(ranking, files, list(filter(None, [answer.notice, query_notice(context)])))


def query_notice(context: Context) -> str | None:
    """Says why the model may not understand the query."""
    query = "" if context.example else context.search.query
    if any(embeddings.is_cut(context.home, model, query) for model in context.models):
        return "The query is longer than the model reads, so its end is left out."
    is_latin = all("LATIN" in unicodedata.name(sign, "") for sign in query if sign.isalpha())
    if not is_latin and Model.CLIP in context.models_for(context.search.stage):
        return (
            "CLIP reads English, and hardly any other script. The query will do better in English."
        )
    return None


def batch(context: Context, answer: Suggested, after: Round | None = None) -> Round:
    """The next images to mark. What the user passed over in `after` does not come back."""
    passed: list[str] = []
    if after and after.pool:
        passed = [*after.passed_over, *(image for image in after.pool if image not in after.marks)]
    stage, mode = context.search.stage, context.search.mode
    ranking = rank(context, answer, Recipe(stage, BATCH, mode=mode, apart=True, passed_over=passed))
    return rounds.record(context, Kind(mode), [ranking], passed)


def blind(context: Context, answer: Suggested) -> Round:
    """The top ten of the search's stage and of stage 1, on the same remaining images."""
    stage = DEFAULT_STAGE if context.search.stage is Stage.BASELINE else context.search.stage
    rankings = [rank(context, answer, Recipe(each, K)) for each in (Stage.BASELINE, stage)]
    return rounds.record(context, Kind.BLIND, rankings)


def start_comparison(context: Context, anew: bool = False) -> Round:
    """Stage 1 alone, which waits for nothing. `compare` adds the others."""
    baseline = rank_as_given(context, Recipe(Stage.BASELINE, K))
    return rounds.record(context, Kind.COMPARE, [baseline], anew=anew)


def compare(context: Context, shown: Round, answer: Suggested, uses_profile: bool) -> Round:
    """Adds every other stage. `context` is at the round's point, so its own marks steer nothing."""
    stages = [stage for stage in Stage if stage is not Stage.BASELINE]
    return rounds.extend(
        shown,
        [rank(context, answer, Recipe(stage, K, uses_profile=uses_profile)) for stage in stages],
    )

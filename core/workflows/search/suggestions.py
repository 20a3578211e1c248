"""Suggested attributes: from the LLM when it answers, and from the vocabulary when it does not."""

import hashlib
import math
import threading
import time
from concurrent.futures import Future
from dataclasses import dataclass, replace

from beholder.core.attributes import prompt, vocabulary
from beholder.core.attributes.attribute import Attribute
from beholder.core.errors import BeholderError
from beholder.core.workflows.home import Home
from beholder.core.workflows.profiles import descriptions
from beholder.core.workflows.profiles.profiles import Profile
from beholder.core.workflows.search.context import Context
from beholder.db import models, sessions
from beholder.db import profiles as queries

LEANINGS = 6
RETRIES = 3
LONGEST_PAUSE = 60
"""In seconds. It covers a limit per minute; one per day is not waited for."""
NO_KEY = "No GROQ_API_KEY is set."


@dataclass(frozen=True)
class Suggested:
    """The LLM's attributes and their record, or the reason why there are none."""

    attributes: tuple[Attribute, ...] = ()
    id: int | None = None
    problem: str | None = None
    retry_after: float = math.inf
    """The pause in seconds that a rate limit asks for."""

    @property
    def notice(self) -> str | None:
        return self.problem and f"{self.problem} Using offline attributes."


def suggested(
    context: Context, answer: Suggested, uses_profile: bool = True
) -> tuple[Attribute, ...]:
    """The LLM's attributes, or else the offline ones."""
    if answer.attributes or context.example:
        return answer.attributes
    query, references = context.search.query, context.references if uses_profile else ()
    known = context.index.derived.setdefault("offline attributes", {})
    if (key := (query, context.models[0], references)) not in known:
        space = context.reference_space(references)
        known[key] = vocabulary.offline_attributes(query, space, context.embed())
    return known[key]


def needed_answer(context: Context) -> Suggested:
    """Waits for the LLM, and for its rate limit, if the search has a use for it."""
    if context.search.attributes or not context.search.stage.uses_attributes:
        return Suggested()
    for _ in range(RETRIES):
        answer = ask(context).result()
        if not 0 <= answer.retry_after <= LONGEST_PAUSE:
            return answer
        for second in range(seconds := math.ceil(answer.retry_after)):
            context.report("Waiting for the LLM's rate limit (s)", second, seconds)
            time.sleep(1)
    return ask(context).result()


def last_answer(context: Context) -> Suggested:
    """What the LLM last said for this search, without asking it."""
    with context.home.reading() as db:
        record = context.profile and sessions.last_suggestion(
            db, context.profile.id, context.search.query
        )
    return _answer(record) if record else Suggested()


def ask(context: Context, uses_profile: bool = True) -> Future[Suggested]:
    """Returns at once. The future is already done, unless the LLM has to be asked."""
    settings, future = context.home.settings, Future[Suggested]()
    if context.example or not (settings.groq_api_key or settings.llm_url):
        future.set_result(Suggested(problem=None if context.example else NO_KEY))
        return future
    profile = context.profile if uses_profile else None
    question = prompt.question(
        context.search.query, _known(context, profile) if profile else prompt.Known()
    )
    asked = f"{settings.llm_url}\n{settings.llm_model}\n{prompt.INSTRUCTIONS}\n{question}"
    record = models.Suggestion(
        key=hashlib.sha256(asked.encode()).hexdigest(),
        profile_id=profile.id if profile else None,
        model=settings.llm_model,
        instructions=prompt.INSTRUCTIONS,
        question=question,
    )
    with context.home.reading() as db:
        cached = queries.answered(db, record.key)
    if cached:
        future.set_result(_answer(cached))
    else:
        threading.Thread(target=_ask, args=(context.home, record, future), daemon=True).start()
    return future


def _ask(home: Home, record: models.Suggestion, future: Future[Suggested]) -> None:
    try:
        from beholder.core.attributes import llm

        pause = math.inf
        try:
            record.reply = llm.ask(record.question, home.settings).model_dump_json()
        except llm.RateLimitError as limit:
            record.error, pause = str(limit), limit.seconds
        except BeholderError as problem:
            record.error = str(problem)
        with home.writing() as db:
            db.add(record)
        future.set_result(replace(_answer(record), retry_after=pause))
    except Exception as error:
        future.set_result(Suggested(problem=f"Asking the LLM failed ({type(error).__name__})."))


def _answer(record: models.Suggestion) -> Suggested:
    if record.reply is None:
        return Suggested(id=record.id, problem=record.error)
    return Suggested(prompt.Reply.model_validate_json(record.reply).attributes(), record.id)


def _known(context: Context, profile: Profile) -> prompt.Known:
    edits, words = profile.edits, descriptions.in_words(context, LEANINGS)
    return prompt.Known(
        wanted=[edit.text for edit in edits if edit.weight and edit.positive],
        unwanted=[edit.text for edit in edits if edit.weight and not edit.positive],
        removed=[edit.text for edit in edits if not edit.weight],
        marks_lean_towards=words.towards,
        marks_lean_away_from=words.away,
    )

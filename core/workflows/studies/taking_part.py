"""A participant's way through a session: instructions, screens of images, questions."""

import itertools
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from enum import Enum, auto

from beholder.core import limits
from beholder.core.errors import BeholderError
from beholder.core.judgment import Judgment
from beholder.core.studies import screens
from beholder.core.studies.screens import Purpose
from beholder.core.workflows.collections import pictures
from beholder.core.workflows.home import Home
from beholder.core.workflows.profiles import marking
from beholder.core.workflows.profiles.marking import MarkEvent
from beholder.core.workflows.search.context import Search
from beholder.core.workflows.search.ranking import Recipe, rank_as_given
from beholder.core.workflows.sessions import rounds
from beholder.core.workflows.sessions.rounds import Kind
from beholder.core.workflows.studies import pins
from beholder.core.workflows.studies.lifecycle import Study
from beholder.core.workflows.studies.participants import Participant, Standing
from beholder.db import base, lookup, models
from beholder.db import studies as queries
from beholder.db import study_models as tables
from beholder.db.database import Db


class Step(Enum):
    INSTRUCTIONS = auto()
    QUESTIONS = auto()


@dataclass(frozen=True)
class Screen:
    task_id: int
    number: int
    concept: str
    items: list[str]
    marks: dict[str, Judgment]
    progress: float
    """Through the session."""


def step(study: Study, person: Participant) -> Step | Screen:
    """Where an active participant is. A task is ranked when they reach it, and then never again."""
    with study.home.locks["participant", person.id]:
        with study.home.reading() as db:
            visit = _visit(db, person)
            tasks = lookup.every(db, tables.Task, visit_id=visit.id) if visit else []
        if visit is None:
            return Step.INSTRUCTIONS
        if tasks and tasks[-1].screens_done < tasks[-1].screens:
            task = tasks[-1]
        elif len(tasks) < study.design.tasks:
            task = _new_task(study, person, visit, len(tasks))
        else:
            return Step.QUESTIONS
    with study.home.reading() as db:
        items = lookup.every(db, tables.Item, task_id=task.id, screen=task.screens_done)
    return Screen(
        task.id,
        task.screens_done,
        _concept(study, person, task.position),
        [item.token for item in items],
        {item.token: Judgment(item.judgment) for item in items if item.judgment},
        (task.position + task.screens_done / task.screens) / study.design.tasks,
    )


def start_session(person: Participant) -> None:
    if person.standing not in (Standing.ACTIVE, Standing.DROPPED_OUT):
        raise BeholderError("Your next session is not open.")
    with person.home.writing() as db:
        if _visit(db, person) is None:
            db.add(tables.Visit(participant_id=person.id, number=person.sessions_done + 1))
            db.get_one(tables.Participant, person.id).active_at = base.now()


def record(home: Home, events: Sequence[MarkEvent]) -> list[str]:
    """Marks on items, sent with a participant's token. Gives the ids of those that cannot count."""
    refused = []
    with home.writing() as db:
        for token, own in itertools.groupby(events, lambda event: event.profile):
            sent = list(own)
            items = queries.open_items(db, token, {event.image for event in sent})
            refused += [event.id for event in sent if event.image not in items]
            pairs = [(items[event.image], event) for event in sent if event.image in items]
            # A screen that is finished stays as it was.
            if current := [(i, event) for i, event in pairs if i.screen == i.task.screens_done]:
                _mark(db, current)
                queries.note_activity(db, token)
    return refused


def finish_screen(home: Home, screen: Screen) -> None:
    """Does nothing while one of its images is not marked."""
    with home.writing() as db:
        task = db.get_one(tables.Task, screen.task_id)
        unmarked = lookup.one(db, tables.Item, task_id=task.id, screen=screen.number, judgment=None)
        if task.screens_done == screen.number and unmarked is None:
            task.screens_done += 1


def finish_session(
    study: Study, person: Participant, answers: Mapping[str, int | str | None]
) -> None:
    if step(study, person) is not Step.QUESTIONS:
        raise BeholderError("There are images left to mark.")
    if any(len(str(answer)) > limits.ANSWER_CHARACTERS for answer in answers.values()):
        raise BeholderError(f"An answer has at most {limits.ANSWER_CHARACTERS:,} characters.")
    with study.home.writing() as db:
        if (visit := _visit(db, person)) and visit.finished_at is None:
            visit.answers, visit.finished_at = dict(answers), base.now()


def item_picture(home: Home, token: str, is_enlarged: bool) -> bytes | None:
    with home.reading() as db:
        item = queries.shown_as(db, token)
    if item and item.image:
        return (
            (pictures.enlarged(home, item.image) if is_enlarged else None)
            or (item.snapshot and pins.thumbnail(home, item.snapshot, item.image))
            or pictures.thumbnail(home, item.image)
        )
    return screens.check_picture(Judgment(item.expected)) if item and item.expected else None


def _visit(db: Db, person: Participant) -> tables.Visit | None:
    return lookup.one(db, tables.Visit, participant_id=person.id, number=person.sessions_done + 1)


def _concept(study: Study, person: Participant, position: int) -> str:
    return study.design.concepts[person.orders["concepts"][position // study.design.rounds]]


def _new_task(study: Study, person: Participant, visit: tables.Visit, position: int) -> tables.Task:
    """All conditions rank from one point in the log, so marks steer only the next task."""
    design, concept = study.design, _concept(study, person, position)
    part = (person.orders["parts"][(visit.number - 1) % design.parts], design.parts)
    context = study.context(Search(design.collection, concept, person.user))
    rankings = []
    for each in design.conditions:
        search = Search(design.collection, concept, person.user, model=each.model)
        attributes = study.attributes[concept] if each.attributes else ()
        recipe = Recipe(
            each.stage,
            design.k,
            attributes,
            each.profile,
            part=part,
            strengths=study.strengths,
            scales=study.scales,
            sae=pins.autoencoder_name(design, each),
        )
        rankings.append(rank_as_given(study.context(search, context.point), recipe))
    shown = rounds.record(context, Kind.STUDY, rankings, anew=True)
    laid_out = screens.lay_out(
        [each.images for each in rankings], person.orders["conditions"], design
    )
    task = tables.Task(
        visit_id=visit.id, position=position, round_id=shown.id, screens=len(laid_out)
    )
    with study.home.writing() as db:
        # Another process may have served the same person's other device meanwhile.
        if first := lookup.one(db, tables.Task, visit_id=visit.id, position=position):
            lookup.erase(db, models.Round, id=shown.id)
            return first
        db.add(task)
        for number, items in enumerate(laid_out):
            db.add_all(tables.Item(task=task, screen=number, **asdict(item)) for item in items)
    return task


def _mark(db: Db, pairs: Sequence[tuple[tables.Item, MarkEvent]]) -> None:
    """All are on one screen. Only the pool's marks go into the log."""
    shown = db.get_one(models.Round, pairs[0][0].task.round_id)
    logged = [
        event.model_copy(update={"image": item.image, "round": shown.id, "origin": "study"})
        for item, event in pairs
        if item.purpose == Purpose.POOL
    ]
    new = {event.id for event in marking.append(db, shown.profile, logged)}
    for item, event in pairs:
        if event.id in new or item.purpose != Purpose.POOL:
            item.judgment = event.judgment
            item.milliseconds = item.milliseconds or event.milliseconds

"""A study's finished tasks as tidy tables, under pseudonyms."""

from collections import defaultdict
from contextlib import suppress
from dataclasses import dataclass, replace

import pandas as pd

from beholder.core import names
from beholder.core.errors import BeholderError
from beholder.core.judgment import Judgment
from beholder.core.studies.screens import Purpose
from beholder.core.workflows.collections import pictures
from beholder.core.workflows.sessions import rounds
from beholder.core.workflows.sessions.rounds import Round
from beholder.core.workflows.studies import participants, pins
from beholder.core.workflows.studies.lifecycle import Study
from beholder.db import lookup
from beholder.db import studies as queries
from beholder.db import study_models as tables

WHERE = ["participant", "session", "concept", "round", "topic"]
MARKS = [*WHERE, "screen", "purpose", "file", "image", "mark", "expected", "seconds"]
SCORES = [*WHERE, "step", "condition", "precision", "ndcg", "judged"]
RANKINGS = [*WHERE, "condition", "rank", "file", "image", "score"]
ANSWERS = ["participant", "session", "question", "answer"]


@dataclass(frozen=True, eq=False)
class Records:
    """Each table has those who are excluded too, marked so in its column `excluded`."""

    marks: pd.DataFrame
    scores: pd.DataFrame
    rankings: pd.DataFrame
    answers: pd.DataFrame
    rounds: list[Round]
    """Of those who are not excluded, with the marks that score them."""


def included(table: pd.DataFrame) -> pd.DataFrame:
    return table[~table["excluded"]]


def records(study: Study) -> Records:
    design, items = study.design, defaultdict(list)
    excluded = {each.pseudonym for each in participants.every(study) if each.is_excluded}
    with study.home.reading() as db:
        tasks = queries.finished_tasks(db, study.id)
        shown = {
            each.id: each for each in rounds.from_rows(study.home, db, queries.rounds(db, study.id))
        }
        for item in queries.items(db, study.id):
            items[item.task_id].append(item)
        answers = [
            (person.pseudonym, visit.number, *answer)
            for person in lookup.every(db, tables.Participant, study_id=study.id)
            for visit in person.visits
            for answer in visit.answers.items()
        ]
    pools = list({image for each in shown.values() for image in each.pool})
    files = pictures.file_names(study.home, pools, study.collection_id)
    with suppress(BeholderError):  # The results do not depend on the snapshot.
        files |= pins.files(study.home, study.snapshot) if study.snapshot else {}
    # A profile's name is tidied, so it may be spelled otherwise than the design's concept.
    concepts = {names.key(concept): concept for concept in design.concepts}
    marks, scores, rankings, scored = [], [], [], []
    for task in tasks:
        pooled = (item for item in items[task.id] if item.purpose == Purpose.POOL)
        one = replace(
            shown[task.round_id], marks={item.image: Judgment(item.judgment) for item in pooled}
        )
        number = task.position % design.rounds + 1
        where = (task.participant, task.session, concepts[names.key(one.concept)], number, one.id)
        for i in items[task.id]:
            seconds = None if i.milliseconds is None else i.milliseconds / 1000
            marks.append(
                (
                    *where,
                    i.screen + 1,
                    i.purpose,
                    files.get(i.image),
                    i.image,
                    i.judgment,
                    i.expected,
                    seconds,
                )
            )
        for condition, ranking in zip(design.conditions, one.rankings, strict=True):
            at_k, step = (
                one.precision(ranking, design.k),
                (task.session - 1) * design.rounds + number,
            )
            scores.append(
                (
                    *where,
                    step,
                    condition.name,
                    at_k.low,
                    one.ndcg(ranking, design.k),
                    at_k.share_judged,
                )
            )
            listed = enumerate(zip(ranking.images, ranking.scores, strict=True), 1)
            rankings += [
                (*where, condition.name, n, files[i], i, score) for n, (i, score) in listed
            ]
        if task.participant not in excluded:
            scored.append(one)

    def table(rows: object, columns: list[str]) -> pd.DataFrame:
        made = pd.DataFrame(rows, columns=columns)
        return made.assign(excluded=made["participant"].isin(excluded))

    timed = table(marks, MARKS).astype({"seconds": float})
    return Records(
        timed, table(scores, SCORES), table(rankings, RANKINGS), table(answers, ANSWERS), scored
    )

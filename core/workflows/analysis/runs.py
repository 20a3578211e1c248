"""Storing a model's or a profile's results, and reading them again."""

import hashlib
import itertools
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field
from datetime import datetime

import numpy as np

from beholder.core import limits, names
from beholder.core.analysis import rules
from beholder.core.analysis.scoring import scored
from beholder.core.errors import BeholderError
from beholder.core.judgment import Judgment, decided
from beholder.core.tables.reading import Table
from beholder.core.tables.results import Result, Role, Unmatched, read_results
from beholder.core.workflows.collections import collections
from beholder.core.workflows.collections.collections import Collection
from beholder.core.workflows.home import Home
from beholder.core.workflows.profiles import personal
from beholder.core.workflows.search.context import Context
from beholder.db import run_models as tables
from beholder.db import runs as queries

FOLDS = 10


@dataclass(frozen=True)
class Run:
    home: Home = field(repr=False, compare=False)
    id: int
    name: str
    collection: str
    created: datetime
    profile: tuple[str, str] | None
    """The concept and its user."""
    unmatched: tuple[Unmatched, ...]
    digest: str
    """Of the table's results, or of all that the profile's model was made from."""


def every(home: Home) -> list[Run]:
    """The newest first."""
    with home.reading() as db:
        return [_run(home, row) for row in queries.every(db)[::-1] if row.collection.key]


def named(collection: Collection, name: str) -> Run | None:
    own = (run for run in every(collection.home) if run.collection == collection.name)
    return next((run for run in own if names.key(run.name) == names.key(name)), None)


def from_table(
    collection: Collection, name: str, table: Table, roles: Sequence[Role], truth: str | None = None
) -> Run:
    rows, unmatched = read_results(table, roles, collections.files(collection))
    results, unscored = scored(rows, collections.tags(collection), truth) if rows else ([], [])
    unmatched = sorted(unmatched + unscored, key=lambda each: each.line)
    if not results:
        why = f" Line {unmatched[0].line}: {unmatched[0].reason}" if unmatched else ""
        raise BeholderError(f"{table.name} has no result for {collection.name}.{why}")
    return _store(collection, name, results, unmatched)


def from_profile(context: Context) -> Run:
    """Each mark is set against a model that was fitted without its tenth of the marks."""
    profile, fitted, index = context.own_profile, personal.fitted(context), context.index
    log_odds = dict(zip(index.images, fitted.model.log_odds.tolist(), strict=True))
    for fold in range(min(FOLDS, len(fitted.images))):
        held = np.arange(fold, len(fitted.images), FOLDS)
        scores = fitted.model.without(held.tolist()).log_odds_of(
            fitted.model.examples.vectors[held]
        )
        log_odds.update(zip(fitted.images[fold::FOLDS], scores.tolist(), strict=True))
    results = []
    for image in (image for image in decided(profile.marks) if image in index.rows):
        label = profile.marks[image]
        guess = Judgment.RELEVANT if log_odds[image] >= 0 else Judgment.IRRELEVANT
        file = index.files[index.rows[image]]
        results.append(Result((file,), label, guess, rules.is_correct(label, guess)))
    if not results:
        raise BeholderError(f"{profile.name} has no marks in {context.collection.name}.")
    name = f"{profile.name} ({profile.user})"[: limits.NAME_CHARACTERS]
    return _store(context.collection, name, results, [], context)


def profile_digest(context: Context) -> str:
    """Stays the same for as long as the profile's model on this collection does."""
    taught = [sorted(each.fitted.items()) for each in (context.own_profile, *context.group)]
    attributes = [(a.text, a.positive, a.weight) for a in personal.fitted(context).attributes]
    about = (context.own_profile.uid, context.search.query, [str(m) for m in context.models])
    marks = sorted(decided(context.own_profile.marks).items())
    return _digest(about, marks, taught, attributes, list(context.index.images))


def results(run: Run) -> tuple[list[Result], dict[str, str]]:
    """Under the files' present paths, and each of those files' image."""
    now = collections.images_by_path(collections.named(run.home, run.collection))
    moved, images = {image: path for path, image in now.items()}, {}

    def present_path(file: str, image: str) -> str:
        file = file if now.get(file) == image else moved.get(image, f"{file} (gone)")
        images[file] = image
        return file

    with run.home.reading() as db:
        rows = queries.results(db, run.id)
    found = [
        Result((present_path(file, image), *([present_path(other, its)] if other else [])), *said)
        for _, _, file, image, other, its, *said in rows
    ]
    return found, images


def delete(run: Run) -> None:
    with run.home.writing() as db:
        queries.remove(db, run.id)


def _store(
    collection: Collection,
    name: str,
    found: Sequence[Result],
    unmatched: Sequence[Unmatched],
    of_profile: Context | None = None,
) -> Run:
    """Stores a run, unless the collection has the same one already."""
    name = names.tidy(name, "run's name", limits.NAME_CHARACTERS)
    images = collections.images_by_path(collection)
    rows = [_row(each, images) for each in found]
    digest = profile_digest(of_profile) if of_profile else _digest(name, rows, unmatched)
    with collection.home.writing() as db:
        earlier = queries.every(db, collection_id=collection.id)
        if same := next((row for row in earlier if row.digest == digest), None):
            return _run(collection.home, same)
        taken = {names.key(row.name) for row in earlier}
        titles = itertools.chain([name], (f"{name} ({n})" for n in itertools.count(2)))
        row = queries.add(
            db,
            rows,
            collection_id=collection.id,
            name=next(title for title in titles if names.key(title) not in taken),
            digest=digest,
            profile_id=of_profile.own_profile.id if of_profile else None,
            unmatched=list(map(asdict, unmatched)),
        )
        return _run(collection.home, row)


def _digest(*parts: object) -> str:
    return hashlib.sha256(repr(parts).encode()).hexdigest()


def _row(result: Result, images: dict[str, str]) -> dict[str, object]:
    file, other = result.files[0], "".join(result.files[1:])
    return {
        **{"file": file, "image": images[file]},
        **{"other_file": other or None, "other_image": images.get(other)},
        **{"label": result.label, "prediction": result.prediction, "correct": result.correct},
    }


def _run(home: Home, row: tables.Run) -> Run:
    return Run(
        home,
        row.id,
        row.name,
        row.collection.name,
        row.created_at.astimezone(),
        (row.profile.name, row.profile.user.name) if row.profile else None,
        tuple(Unmatched(**each) for each in row.unmatched),
        row.digest,
    )

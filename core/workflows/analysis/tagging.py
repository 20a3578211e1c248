"""What a user adds to a collection's tags: estimates, named selections and an ontology."""

from dataclasses import asdict, dataclass, replace

import numpy as np

from beholder.core import limits, names
from beholder.core.analysis.analysis import ESTIMATE, Selection
from beholder.core.analysis.ontology import FACES, Ontology
from beholder.core.errors import BeholderError
from beholder.core.judgment import decided
from beholder.core.progress import Report, silent
from beholder.core.tables.tags import NO, UNKNOWN, YES, Tags
from beholder.core.vectors import Flags, Rows, top
from beholder.core.workflows.collections import collections, indexes
from beholder.core.workflows.collections.collections import Collection
from beholder.core.workflows.profiles.labelling import Labelling
from beholder.core.workflows.profiles.profiles import Profile
from beholder.core.workflows.search.context import Context, Search
from beholder.db import runs as queries

USUAL_SELECTIONS = {
    "Poor lighting": Selection(any=("Harsh Lighting", "Soft Lighting")),
    "Mugshot-like": Selection(all=("Harsh Lighting", "Posed Photo", "Eyes Open")),
}


@dataclass(frozen=True)
class EstimatedTag:
    name: str
    share: float | None
    """Of the images: those most like the name."""
    profile: tuple[str, str] | None
    """The concept and its user."""


def estimates(collection: Collection) -> tuple[EstimatedTag, ...]:
    with collection.home.reading() as db:
        return tuple(
            EstimatedTag(
                e.name, e.share, (e.profile.name, e.profile.user.name) if e.profile else None
            )
            for e in queries.estimates(db, collection.id)
        )


def estimate_by_phrase(collection: Collection, phrase: str, share: float) -> None:
    _put_estimate(collection, names.tidy(phrase, "phrase", limits.NAME_CHARACTERS), share=share)


def estimate_by_profile(collection: Collection, profile: Profile) -> None:
    _put_estimate(collection, f"{profile.name}, by {profile.user}", profile_id=profile.id)


def remove_estimate(collection: Collection, name: str) -> None:
    _put_estimate(collection, name)


def tags(collection: Collection, report: Report = silent) -> Tags:
    """The data set's, and the estimates."""
    known, more = collections.tags(collection), {}
    for each in estimates(collection):
        verdicts = np.where(_estimated(collection, each, report), YES, NO)
        rows = index_rows(collection, known.files)
        more[each.name + ESTIMATE] = np.append(verdicts, UNKNOWN).astype(np.int8)[rows]
    return replace(known, flags=known.flags | more)


def index_rows(collection: Collection, files: list[str]) -> Rows:
    """-1 for a file that has no vector."""
    images, rows = collections.images_by_path(collection), indexes.index(collection).rows
    return np.array([rows.get(images.get(file, ""), -1) for file in files], np.intp)


def selections(collection: Collection) -> dict[str, Selection]:
    with collection.home.reading() as db:
        kept = queries.selections(db, collection.id)
    return {name: Selection(**{k: tuple(v) for k, v in own.items()}) for name, own in kept.items()}


def keep_selection(
    collection: Collection, name: str, selection: Selection, replace: bool = False
) -> None:
    """Keeps a selection under a name. A name in use is refused, unless `replace` is set."""
    name = names.tidy(name, "selection's name", limits.NAME_CHARACTERS)
    with collection.home.writing() as db:
        kept = queries.selections(db, collection.id)
        for taken in (each for each in kept if names.key(each) == names.key(name)):
            if not replace:
                raise BeholderError(f"A selection named {taken} is kept already. Use another name.")
            queries.remove_selection(db, collection.id, taken)
        queries.add_selection(db, collection.id, name, asdict(selection))


def forget_selection(collection: Collection, name: str) -> None:
    with collection.home.writing() as db:
        queries.remove_selection(db, collection.id, name)


def ontology(collection: Collection) -> str:
    with collection.home.reading() as db:
        return queries.ontology(db, collection.id) or FACES


def set_ontology(collection: Collection, turtle: str) -> None:
    Ontology(turtle)
    with collection.home.writing() as db:
        queries.put_ontology(db, collection.id, None if turtle == FACES else turtle)


def _put_estimate(collection: Collection, name: str, **source: float) -> None:
    with collection.home.writing() as db:
        queries.put_estimate(db, collection.id, name, **source)


def _estimated(collection: Collection, estimate: EstimatedTag, report: Report) -> Flags:
    if estimate.profile:
        labelling = Labelling(
            Context.of_profile(collection.home, collection.name, *estimate.profile, report)
        )
        relevant = [image for image, is_so in decided(labelling.marks).items() if is_so]
        return labelling.predicted | ~labelling.context.index.without(relevant)
    context = Context(collection.home, Search(collection.name, estimate.name), report)
    scores = context.space.vectors @ context.embed()([estimate.name])[0]
    holds = np.zeros(len(scores), bool)
    holds[top(scores, round((estimate.share or 0) * len(scores)))] = True
    return holds

"""A study from draft to launch to close."""

import secrets
from dataclasses import asdict, dataclass, field
from enum import StrEnum

from beholder.core import names
from beholder.core.attributes.attribute import Attribute
from beholder.core.errors import BeholderError
from beholder.core.learning.evidence import Strengths
from beholder.core.learning.prior import Scales
from beholder.core.progress import Report, silent
from beholder.core.studies.design import Design
from beholder.core.workflows.collections import collections, snapshots
from beholder.core.workflows.home import Home
from beholder.core.workflows.search import fitting, suggestions
from beholder.core.workflows.search.context import Context, Search
from beholder.core.workflows.studies import pins
from beholder.db import lookup
from beholder.db import studies as queries
from beholder.db import study_models as tables
from beholder.db.database import Db


class State(StrEnum):
    DRAFT = "draft"
    OPEN = "open"
    CLOSED = "closed"
    PREVIEW = "preview"


@dataclass(frozen=True)
class Study:
    home: Home = field(repr=False, compare=False)
    id: int
    state: State
    design: Design
    collection_id: int
    attributes: dict[str, tuple[Attribute, ...]]
    token: str
    """Of its open link."""
    withdrawn: int
    strengths: Strengths
    scales: Scales
    """With `strengths`, the learner's settings as they were at the launch."""
    snapshot: str | None

    def context(self, search: Search, point: int | None = None) -> Context:
        """A search on the images and vectors that the study was launched with."""
        return pins.context(self.id, self.home, search, point)


def every(home: Home) -> list[Study]:
    with home.reading() as db:
        return [
            study_of(home, row)
            for row in lookup.every(db, tables.Study)
            if row.state != State.PREVIEW
        ]


def named(home: Home, name: str) -> Study:
    with home.reading() as db:
        row = lookup.one(db, tables.Study, key=names.key(name))
        if row is None:
            raise BeholderError(f"There is no study named {name}.")
        return study_of(home, row)


def current(study: Study) -> Study:
    """The same study as it is now."""
    with study.home.reading() as db:
        return study_of(study.home, _row(db, study))


def save_draft(home: Home, design: Design, replacing: Study | None = None) -> Study:
    """Stores a new draft, or changes the draft `replacing`. No other study is overwritten."""
    collection = collections.named(home, design.collection)
    with home.writing() as db:
        row = _draft_row(db, design, replacing)
        row.collection_id = collection.id
        return _stored(home, db, row, design)


def launch(home: Home, design: Design, report: Report = silent) -> tuple[Study, list[str]]:
    """Launches a design as a new study, or as the draft that has this very design."""
    same = (each for each in every(home) if each.state is State.DRAFT and each.design == design)
    return _launch(home, design, next(same, None), report)


def launch_draft(study: Study, report: Report = silent) -> tuple[Study, list[str]]:
    """Launches this draft, once, unless it has changed since `study` was read."""
    return _launch(study.home, study.design, study, report)


def preview(home: Home, design: Design, report: Report = silent) -> Study:
    """A hidden copy without gaps between sessions, which lasts until `end_previews`."""
    end_previews(home)
    design, attributes, _ = _prepare(home, design, report, needs_llm=False)
    collection = collections.named(home, design.collection)
    row = tables.Study(
        key=tables.secret(), state=State.PREVIEW, collection_id=collection.id, attributes=attributes
    )
    with home.writing() as db:
        return _stored(home, db, row, design.model_copy(update={"gap_hours": 0.0}))


def end_previews(home: Home) -> None:
    with home.reading() as db:
        previews = [
            study_of(home, row) for row in lookup.every(db, tables.Study, state=State.PREVIEW)
        ]
    for study in previews:
        delete(study)


def set_open(study: Study, is_open: bool) -> None:
    with study.home.writing() as db:
        row = _row(db, study)
        if row.state == State.DRAFT:
            raise BeholderError(f"{study.design.name} has not been launched.")
        row.state = State.OPEN if is_open else State.CLOSED


def delete(study: Study) -> None:
    """With its participants and all that they did."""
    with study.home.writing() as db:
        queries.erase_study(db, study.id)
    forget_erased(study.home)


def forget_erased(home: Home) -> None:
    for kind in ("indexes", "pinned"):  # With them go the models fitted to the erased marks.
        home.forget(kind)
    snapshots.remove_unused(home)
    home.database().scrub()


def study_of(home: Home, row: tables.Study) -> Study:
    attributes = {
        concept: tuple(map(Attribute.from_record, records))
        for concept, records in row.attributes.items()
    }
    design = Design.model_validate(row.design)
    return Study(
        home,
        row.id,
        State(row.state),
        design,
        row.collection_id,
        attributes,
        row.token,
        row.withdrawn,
        Strengths(**row.settings.get("strengths", {})),
        Scales(**row.settings.get("scales", {})),
        row.snapshot,
    )


def _launch(
    home: Home, design: Design, draft: Study | None, report: Report
) -> tuple[Study, list[str]]:
    """Pins the design and all that it ranks by. Also gives the notices about the attributes."""

    def row_to_launch(db: Db) -> tables.Study:
        row = _draft_row(db, design, draft)
        if draft and study_of(home, row).design != design:
            raise BeholderError(f"{design.name} was changed meanwhile. Look at it, then launch it.")
        return row

    with home.writing() as db:  # Preparing can take minutes, so a refusal comes first too.
        row_to_launch(db)
    end_previews(home)
    ready, attributes, notices = _prepare(home, design, report, needs_llm=True)
    collection = collections.named(home, design.collection)
    code = design.completion_code or secrets.token_hex(4).upper()
    with pins.written(home, ready, attributes, report) as snapshot, home.writing() as db:
        row = row_to_launch(db)
        row.snapshot = snapshot
        row.settings = {"strengths": asdict(Strengths()), "scales": asdict(Scales())}
        row.state, row.attributes, row.collection_id = State.OPEN, attributes, collection.id
        return _stored(home, db, row, ready.model_copy(update={"completion_code": code})), notices


def _row(db: Db, study: Study) -> tables.Study:
    row = db.get(tables.Study, study.id)
    if row is None:
        raise BeholderError(f"{study.design.name} has been deleted.")
    return row


def _draft_row(db: Db, design: Design, draft: Study | None) -> tables.Study:
    """The row that may take this design: the draft's, or a new one that is not stored yet."""
    row = _row(db, draft) if draft else tables.Study(state=State.DRAFT)
    namesake = lookup.one(db, tables.Study, key=names.key(design.name))
    for each in filter(None, (row, namesake)):
        if each.state != State.DRAFT:
            raise BeholderError(f"{each.design['name']} is launched already, and so is frozen.")
    if namesake and namesake is not row:
        raise BeholderError(
            f"There is already a draft named {namesake.design['name']}. Choose another name, or "
            "change that draft on the Studies page."
        )
    row.key = names.key(design.name)
    return row


def _stored(home: Home, db: Db, row: tables.Study, design: Design) -> Study:
    row.design = design.model_dump(mode="json")
    db.add(row)
    db.flush()
    return study_of(home, row)


def _prepare(
    home: Home, design: Design, report: Report, needs_llm: bool
) -> tuple[Design, dict[str, object], list[str]]:
    """Tries every condition, so that no participant waits for a model or meets an error.

    Gives the design with its autoencoders named, each concept's attributes, and the notices.
    With `needs_llm`, an LLM that is set up must answer for every concept, or the concepts would
    differ in where their attributes come from.
    """
    collection = collections.named(home, design.collection)
    if collection.pending:
        raise BeholderError(f"{collection.name} is not fully indexed yet.")
    if collection.images < design.images_needed:
        raise BeholderError(
            f"{collection.name} has {names.counted(collection.images, 'image')}, and this design "
            f"needs {design.images_needed:,}. Add images, or lower k, the conditions, the rounds "
            "or the sessions."
        )
    frozen: dict[str, object] = {}
    notices, used = [], {}
    for concept in design.concepts:
        context = Context(home, Search(design.collection, concept), report)
        answer = suggestions.needed_answer(context)
        if needs_llm and answer.problem not in (None, suggestions.NO_KEY):
            raise BeholderError(
                f'"{concept}" got no attributes, so nothing was launched. {answer.problem} Try '
                "again, or unset GROQ_API_KEY and BEHOLDER_LLM_URL to use offline attributes."
            )
        attributes = suggestions.suggested(context, answer)
        frozen[concept] = list(map(asdict, attributes))
        notices.append(answer.notice)
        for condition in design.conditions:
            own = Context(home, Search(design.collection, concept, model=condition.model), report)
            if sae := fitting.fitted(own, condition.stage, attributes).ranker.evidence[0].sae:
                used[condition.name] = sae.name
    ready = design.model_copy(update={"autoencoders": used or None})
    return ready, frozen, list(filter(None, dict.fromkeys(notices)))

"""A study from draft to launch to close."""

import secrets
from dataclasses import asdict, dataclass
from enum import StrEnum

from core import names
from core.attributes.attribute import Attribute
from core.errors import BeholderError
from core.progress import Report, silent
from core.studies.design import Design
from core.workflows import collections, rankers, suggestions
from core.workflows.home import home, reading, writing
from core.workflows.search import Context, Search
from db import lookup
from db import studies as queries
from db import study_models as tables
from db.database import Db


class State(StrEnum):
    DRAFT = "draft"
    OPEN = "open"
    CLOSED = "closed"
    PREVIEW = "preview"


@dataclass(frozen=True)
class Study:
    id: int
    state: State
    design: Design
    collection_id: int
    attributes: dict[str, tuple[Attribute, ...]]
    token: str
    """Of its open link."""
    withdrawn: int


def every() -> list[Study]:
    with reading() as db:
        return [
            study_of(row) for row in lookup.every(db, tables.Study) if row.state != State.PREVIEW
        ]


def named(name: str) -> Study:
    with reading() as db:
        row = lookup.one(db, tables.Study, key=names.key(name))
        if row is None:
            raise BeholderError(f"There is no study named {name}.")
        return study_of(row)


def save_draft(design: Design, replacing: Study | None = None) -> Study:
    """A draft of the same name is overwritten, unless this one is `replacing` another."""
    collection = collections.named(design.collection)
    with writing() as db:
        same_name = lookup.one(db, tables.Study, key=names.key(design.name))
        row = db.get(tables.Study, replacing.id) if replacing else same_name
        if row and row.state != State.DRAFT:
            raise BeholderError(f"{design.name} was launched, so is frozen. Choose another name.")
        if same_name and same_name is not row:
            raise BeholderError(f"There is already a study named {design.name}.")
        row = row or tables.Study(state=State.DRAFT)
        row.key, row.collection_id = names.key(design.name), collection.id
        return _stored(db, row, design)


def launch(design: Design, report: Report = silent) -> tuple[Study, list[str]]:
    """Freezes the design and the attributes. Also gives the LLM's notices."""
    end_previews()
    attributes, notices = _prepare(design, report)
    code = design.completion_code or secrets.token_hex(4).upper()
    draft = save_draft(design)
    with writing() as db:
        row = db.get_one(tables.Study, draft.id)
        row.state, row.attributes = State.OPEN, attributes
        return _stored(db, row, design.model_copy(update={"completion_code": code})), notices


def preview(design: Design, report: Report = silent) -> Study:
    """A hidden copy without gaps between sessions, which lasts until `end_previews`."""
    end_previews()
    attributes, _ = _prepare(design, report)
    collection = collections.named(design.collection)
    row = tables.Study(
        key=tables.secret(), state=State.PREVIEW, collection_id=collection.id, attributes=attributes
    )
    with writing() as db:
        return _stored(db, row, design.model_copy(update={"gap_hours": 0.0}))


def end_previews() -> None:
    with reading() as db:
        previews = [study_of(row) for row in lookup.every(db, tables.Study, state=State.PREVIEW)]
    for study in previews:
        delete(study)


def set_open(study: Study, is_open: bool) -> None:
    if study.state is State.DRAFT:
        raise BeholderError(f"{study.design.name} has not been launched.")
    with writing() as db:
        db.get_one(tables.Study, study.id).state = State.OPEN if is_open else State.CLOSED


def delete(study: Study) -> None:
    """With its participants and all that they did."""
    with writing() as db:
        queries.erase_study(db, study.id)
    forget_erased()


def forget_erased() -> None:
    rankers.forget()
    home().database.scrub()


def study_of(row: tables.Study) -> Study:
    attributes = {
        concept: tuple(map(Attribute.from_record, records))
        for concept, records in row.attributes.items()
    }
    design = Design.model_validate(row.design)
    return Study(
        row.id, State(row.state), design, row.collection_id, attributes, row.token, row.withdrawn
    )


def _stored(db: Db, row: tables.Study, design: Design) -> Study:
    row.design = design.model_dump(mode="json")
    db.add(row)
    db.flush()
    return study_of(row)


def _prepare(design: Design, report: Report) -> tuple[dict[str, object], list[str]]:
    """Tries every condition, so that no participant waits for a model or meets an error."""
    collection = collections.named(design.collection)
    if collection.pending:
        raise BeholderError(f"{collection.name} is not fully indexed yet.")
    judged = design.k * len(design.conditions) * design.rounds * design.sessions
    if collection.images < design.k * design.rounds * design.sessions * 2:
        raise BeholderError(
            f"{collection.name} has {collection.images:,} images, too few for a concept's up to "
            f"{judged:,} marks. Add images, or lower k, the rounds or the sessions."
        )
    frozen: dict[str, object] = {}
    notices = []
    for concept in design.concepts:
        context = Context(Search(design.collection, concept), report)
        answer = suggestions.needed_answer(context)
        attributes = suggestions.suggested(context, answer)
        frozen[concept] = list(map(asdict, attributes))
        notices.append(answer.notice)
        for condition in design.conditions:
            own = Context(Search(design.collection, concept, model=condition.model), report)
            rankers.fitted(own, condition.stage, attributes)
    return frozen, list(filter(None, dict.fromkeys(notices)))

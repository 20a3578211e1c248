"""An export's log.json: its rows in full. Their ids hold within the file alone."""

import io
from collections.abc import Iterable, Mapping
from typing import Annotated, Any

from pydantic import AwareDatetime, BaseModel, ConfigDict, Field, FiniteFloat, TypeAdapter

from beholder.core.attributes.attribute import Attribute
from beholder.core.encoders.models import Model
from beholder.core.judgment import Judgment
from beholder.core.learning.stage import Stage
from beholder.core.workflows.profiles.marking import ImageHash, Milliseconds
from beholder.core.workflows.search.ranking import RankingSettings
from beholder.core.workflows.sessions.rounds import Kind
from beholder.db.lookup import chunks

NAME = "log.json"
FORMAT = 1
Stamp = Annotated[int, Field(ge=0, lt=2**62)]
"""0 in an export from before there were stamps."""


class Entry(BaseModel):
    model_config = ConfigDict(from_attributes=True)


class Row(Entry):
    id: Annotated[int, Field(ge=0, lt=2**63)]
    created_at: AwareDatetime


class Named(Entry):
    name: str


class Profile(Row):
    uid: Annotated[str, Field(max_length=64)]
    user: Named
    name: str
    query: str
    example: ImageHash | None
    merged_into_id: int | None


class Name(Entry):
    profile_id: int
    key: str


class Edit(Row):
    profile_id: int
    text: str
    positive: bool
    weight: Annotated[float, Field(ge=0, le=1)]
    rationale: str
    stamp: Stamp = 0


class Session(Row):
    user: Named
    name: str
    notes: str
    active_at: AwareDatetime
    closing_point: int | None


class Ranking(Entry):
    stage: Stage
    uses_profile: bool
    models: list[Model]
    settings: RankingSettings
    attributes: list[Attribute]
    sae: str | None
    images: list[ImageHash]
    scores: list[FiniteFloat]


class Round(Row):
    session_id: int
    profile_id: int
    collection: Named
    kind: Kind
    query: str
    log_point: int
    passed_over: list[ImageHash]
    rankings: Annotated[list[Ranking], Field(min_length=1)]


class Mark(Row):
    event: Annotated[str, Field(max_length=64)]
    profile_id: int
    image: ImageHash
    judgment: Judgment | None
    origin: str
    milliseconds: Milliseconds | None
    session_id: int | None
    round_id: int | None
    stamp: Stamp = 0
    original_id: int | None = None


TABLES: dict[str, TypeAdapter[Any]] = {
    "profiles": TypeAdapter(Profile),
    "names": TypeAdapter(Name),
    "edits": TypeAdapter(Edit),
    "sessions": TypeAdapter(Session),
    "rounds": TypeAdapter(Round),
    "marks": TypeAdapter(Mark),
}
FILE = TypeAdapter(tuple[ImageHash, str])


def written(tables: Mapping[str, Iterable[object]], files: dict[str, str]) -> bytes:
    """Gives the log of the database's rows for each of `TABLES`, and of the images' paths."""
    log = io.BytesIO()
    log.write(b'{"format":%d,' % FORMAT)
    for name, shape in TABLES.items():
        log.write(b'"%b":[' % name.encode())
        for place, rows in enumerate(chunks(tables[name])):
            texts = (shape.dump_json(shape.validate_python(row)) for row in rows)
            log.write(b"," * bool(place) + b",".join(texts))
        log.write(b"],")
    log.write(b'"files":%b}' % TypeAdapter(dict[str, str]).dump_json(files))
    return log.getvalue()

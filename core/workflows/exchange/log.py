"""An export's log.json: its rows in full. Their ids hold within the file alone."""

import zipfile
import zlib
from collections.abc import Sequence
from pathlib import Path, PurePosixPath
from typing import Annotated, Any, Literal, Self

from pydantic import (
    AwareDatetime,
    BaseModel,
    ConfigDict,
    Field,
    FiniteFloat,
    ValidationError,
    model_validator,
)

from core import limits
from core.attributes.attribute import Attribute
from core.embedding.models import Model
from core.errors import BeholderError
from core.judgment import Judgment
from core.steering.stage import Stage
from core.workflows.home import reading
from core.workflows.marking import ImageHash, Milliseconds
from core.workflows.rounds import Kind
from db import lookup, models
from db import profiles as profile_queries
from db.database import Record

NAME = "log.json"


class Part(BaseModel):
    model_config = ConfigDict(from_attributes=True)


class Row(Part):
    id: int
    created_at: AwareDatetime


class Named(Part):
    name: str


class Profile(Row):
    uid: Annotated[str, Field(max_length=64)]
    user: Named
    name: str
    query: str
    example: ImageHash | None
    merged_into_id: int | None


class Name(Part):
    profile_id: int
    key: str


class Edit(Row):
    profile_id: int
    text: str
    positive: bool
    weight: Annotated[float, Field(ge=0, le=1)]
    rationale: str


class Session(Row):
    user: Named
    name: str
    notes: str
    active_at: AwareDatetime
    closing_point: int | None


class Ranking(Part):
    stage: Stage
    uses_profile: bool
    models: list[Model]
    settings: dict[str, Any]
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


class Log(Part):
    format: Literal[1]
    profiles: list[Profile]
    names: list[Name]
    edits: list[Edit]
    sessions: list[Session]
    rounds: list[Round]
    marks: list[Mark]
    files: dict[ImageHash, str]

    @model_validator(mode="after")
    def _has_the_rows_that_it_names(self) -> Self:
        profiles, sessions = {p.id for p in self.profiles}, {s.id for s in self.sessions}
        tables = (self.names, self.edits, self.rounds, self.marks)
        if any(row.profile_id not in profiles for rows in tables for row in rows) or any(
            each.session_id not in sessions for each in self.rounds
        ):
            raise BeholderError("The export is damaged: it lacks rows that it names.")
        return self


def written(
    session_ids: Sequence[int],
    round_ids: Sequence[int],
    marks: Sequence[Record],
    files: dict[str, str],
) -> bytes:
    with reading() as db:
        rounds = lookup.with_ids(db, models.Round, round_ids)
        used = {each.profile_id for each in rounds} | {each.profile_id for each in marks}
        own = lookup.with_ids(db, models.Profile, used)
        heirs = (profile_queries.by_uid(db, each.uid) for each in own if each.merged_into_id)
        profiles = list(dict.fromkeys([*own, *filter(None, heirs)]))
        parts = {
            "profiles": profiles,
            "names": [
                n for p in profiles for n in lookup.every(db, models.ProfileName, profile_id=p.id)
            ],
            "edits": [edit for each in profiles for edit in profile_queries.edits(db, each.id)],
            "sessions": lookup.with_ids(db, models.Session, session_ids),
            "rounds": rounds,
        }
        log = Log.model_validate({"format": 1, "marks": marks, "files": files} | parts)
    return log.model_dump_json().encode()


def read(path: Path) -> Log:
    """From an export's folder, its zip, or the file itself."""
    try:
        return Log.model_validate_json(_content(path / NAME if path.is_dir() else path))
    except ValidationError as error:
        fault = error.errors()[0]
        if fault["loc"] == ("format",) and fault["type"] == "literal_error":
            raise BeholderError(f"{path.name} is from a newer Beholder. Upgrade.") from None
        if fault["loc"]:
            where = ".".join(map(str, fault["loc"]))
            raise BeholderError(f"{path.name} is damaged at {where}: {fault['msg']}.") from None
    except (FileNotFoundError, zipfile.BadZipFile, zlib.error, EOFError, RuntimeError):
        pass
    raise BeholderError(
        f"{path} is not a whole CSV export, with its {NAME}. For a table of marks, use "
        "`beholder mark`; for a backup, `beholder restore`."
    )


def _content(path: Path) -> bytes:
    if not zipfile.is_zipfile(path):
        _require_small(path.stat().st_size)
        return path.read_bytes()
    with zipfile.ZipFile(path) as archive:
        for member in archive.infolist():
            if PurePosixPath(member.filename).name == NAME:
                _require_small(member.file_size)
                return archive.read(member)
    raise FileNotFoundError(NAME)


def _require_small(size: int) -> None:
    if size > limits.EXPORT_BYTES:
        raise BeholderError(f"{NAME} is over {limits.EXPORT_BYTES // 10**6} MB. Export by user.")

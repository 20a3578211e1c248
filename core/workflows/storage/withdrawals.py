"""Who has withdrawn from a study. It is kept beside the database, where no restore undoes it."""

import hashlib
import json
import os
from contextlib import suppress
from dataclasses import asdict, dataclass
from pathlib import Path

from beholder.db import lookup, sqlite, studies, study_models
from beholder.db.database import Db

NAME = "withdrawals.jsonl"


@dataclass(frozen=True)
class Withdrawal:
    """Holds nothing that the person did or said. A restore can give a pseudonym to another."""

    study: str
    """The hash of its token."""
    pseudonym: str
    token: str | None = None
    """The hash of the participant's."""
    last_id: int = 0
    """If their token was erased without a record: the highest id that they can have had."""


def note(folder: Path, row: study_models.Participant) -> None:
    _append(folder, {Withdrawal(_hash(row.study.token), row.pseudonym, _hash(row.token))})


def gather(folder: Path, other_folder: Path, databases: list[Path]) -> None:
    """Adds to the home's record those of another folder, and those that databases show.

    Pseudonyms are given out in order, so one that a study lacks was withdrawn.
    """
    own = _read(folder)
    new = _read(other_folder) - own
    known = {(each.study, each.pseudonym) for each in own | new}
    for database in databases:
        for study, pseudonym, last_id in sqlite.missing_participants(database):
            if (_hash(study), pseudonym) not in known:
                new.add(Withdrawal(_hash(study), pseudonym, last_id=last_id))
    _append(folder, new)


def erase(folder: Path, db: Db) -> int:
    """Erases from a database those who have withdrawn, and gives their number."""
    known = _read(folder)
    tokens = {each.token for each in known}
    last_ids = {(w.study, w.pseudonym): w.last_id for w in sorted(known, key=lambda w: w.last_id)}
    withdrawn = [
        row
        for row in lookup.every(db, study_models.Participant)
        if _hash(row.token) in tokens
        or row.id <= last_ids.get((_hash(row.study.token), row.pseudonym), 0)
    ]
    for row in withdrawn:
        row.study.withdrawn += 1
        studies.erase_participant(db, row)
    return len(withdrawn)


def _hash(token: str) -> str:
    return hashlib.sha256(token.encode()).hexdigest()


def _read(folder: Path) -> set[Withdrawal]:
    found = set()
    for line in (folder / NAME).read_bytes().splitlines() if (folder / NAME).exists() else ():
        with suppress(ValueError):  # A crash can leave part of a line.
            found.add(Withdrawal(**json.loads(line)))
    return found


def _append(folder: Path, new: set[Withdrawal]) -> None:
    if new:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        with (folder / NAME).open("a", encoding="utf-8") as file:
            file.writelines(f"\n{json.dumps(asdict(each))}" for each in new)
            file.flush()
            os.fsync(file)

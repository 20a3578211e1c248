"""Checking a log.json and giving its rows, without ever holding all of its marks."""

import io
import pickle
import tempfile
import zipfile
import zlib
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path, PurePosixPath
from typing import IO, Any

from pydantic import ValidationError

from beholder.core import limits, names
from beholder.core.errors import BeholderError
from beholder.core.workflows.storage import log
from beholder.core.workflows.storage.json_stream import JsonStream
from beholder.db import stamps

BATCH_BYTES = 2_000_000


class Log:
    """Holds the small tables. Rounds, marks and files wait on disk, in batches."""

    def __init__(self, waiting: IO[bytes]) -> None:
        self.profiles: list[log.Profile] = []
        self.names: list[log.Name] = []
        self.edits: list[log.Edit] = []
        self.sessions: list[log.Session] = []
        self._waiting = waiting
        self._starts: dict[str, list[int]] = defaultdict(list)

    def batches(self, table: str) -> Iterator[list[Any]]:
        for start in self._starts[table]:
            self._waiting.seek(start)
            yield pickle.load(self._waiting)

    def keep(self, table: str, batch: list[Any]) -> None:
        if table in ("rounds", "marks", "files"):
            self._starts[table].append(self._waiting.tell())
            pickle.dump(batch, self._waiting)
            return
        getattr(self, table).extend(batch)
        if len(getattr(self, table)) > limits.EXPORT_SESSIONS:
            raise BeholderError(
                f"{log.NAME} has over {limits.EXPORT_SESSIONS:,} {table}. Export by user."
            )


@contextmanager
def read(path: Path) -> Iterator[Log]:
    """Checks all of the log, from an export's folder, its zip, or the file itself."""
    with tempfile.TemporaryFile() as waiting:
        try:
            with _opened(path / log.NAME if path.is_dir() else path) as file:
                _fill(found := Log(waiting), file, path.name)
        except (
            *(FileNotFoundError, ValueError, RuntimeError),
            *(zipfile.BadZipFile, zlib.error, EOFError),
        ):
            raise BeholderError(
                f"{path} is not a whole CSV export, with its {log.NAME}. For a table of marks, "
                "use `beholder mark`; for a backup, `beholder restore`."
            ) from None
        yield found


def _fill(found: Log, file: IO[bytes], export: str) -> None:
    missing = {"format", "files", *log.TABLES}
    used_profiles: set[int] = set()
    used_sessions: set[int] = set()
    last_stamps: dict[int, dict[str, int]] = defaultdict(dict)
    for table, pieces in JsonStream(io.TextIOWrapper(file, "utf-8")).members():
        if table == "format" and next(pieces, None) != log.FORMAT:
            raise BeholderError(f"{export} is from a newer Beholder. Upgrade.")
        is_wanted = table in missing - {"format"}
        missing.discard(table)
        rows = (_checked(table, n, row, export) for n, row in enumerate(pieces) if is_wanted)
        for batch in _batches(rows, file):
            for row in batch:
                if isinstance(row, log.Name | log.Edit | log.Round | log.Mark):
                    used_profiles.add(row.profile_id)
                if isinstance(row, log.Round):
                    used_sessions.add(row.session_id)
                if isinstance(row, log.Edit | log.Mark) and not row.stamp:
                    _stamp(row, last_stamps[row.profile_id])
            found.keep(table, batch)
    if missing:
        raise ValueError(missing)
    used_profiles -= {each.id for each in found.profiles}
    if used_profiles or used_sessions - {each.id for each in found.sessions}:
        raise BeholderError("The export is damaged: it lacks rows that it names.")


def _checked(table: str, place: int, piece: Any, export: str) -> Any:
    try:
        if table == "files":
            return log.FILE.validate_python(piece)
        return log.TABLES[table].validate_python(piece)
    except ValidationError as error:
        fault = error.errors()[0]
        where = ".".join(map(str, (table, place, *fault["loc"])))
        raise BeholderError(f"{export} is damaged at {where}: {fault['msg']}.") from None


def _batches(rows: Iterable[Any], file: IO[bytes]) -> Iterator[list[Any]]:
    """Groups rows by how much of the file they take, since one round can be very long."""
    batch, start = [], file.tell()
    for count, row in enumerate(rows):
        batch.append(row)
        if (isinstance(row, log.Round) or count % 100 == 0) and file.tell() - start > BATCH_BYTES:
            yield batch
            batch, start = [], file.tell()
    if batch:
        yield batch


def _stamp(row: log.Edit | log.Mark, last: dict[str, int]) -> None:
    """Stamps a row of an older export with its time, raised so that the last row still stands."""
    subject = row.image if isinstance(row, log.Mark) else "phrase " + names.key(row.text)
    row.stamp = last[subject] = max(stamps.of_time(row.created_at), last.get(subject, 0) + 1)


@contextmanager
def _opened(path: Path) -> Iterator[IO[bytes]]:
    if not zipfile.is_zipfile(path):
        _require_small(path.stat().st_size)
        with path.open("rb") as file:
            yield file
        return
    with zipfile.ZipFile(path) as archive:
        logs = (m for m in archive.infolist() if PurePosixPath(m.filename).name == log.NAME)
        if (member := next(logs, None)) is None:
            raise FileNotFoundError(log.NAME)
        _require_small(member.file_size)
        with archive.open(member) as content:
            yield content


def _require_small(size: int) -> None:
    if size > limits.EXPORT_BYTES:
        raise BeholderError(
            f"{log.NAME} is over {limits.EXPORT_BYTES // 10**6} MB. Export by user."
        )

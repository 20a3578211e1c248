"""One zip with all that a home cannot make again quickly. Both ways work while the app runs."""

import filecmp
import itertools
import shutil
import tempfile
import time
import zipfile
import zlib
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from beholder.core.errors import BeholderError
from beholder.core.files import written_whole
from beholder.core.names import counted
from beholder.core.workflows.home import DATABASE, Home, plain_errors
from beholder.core.workflows.storage import withdrawals
from beholder.core.workflows.studies import pins
from beholder.db import collections, lookup, marks, sqlite
from beholder.db.database import Db
from beholder.db.schema import snapshots_named

SNAPSHOTS = "snapshots/*.npz"
KEPT = (
    *("uploads/**/*", "examples/*", "samples/faces/*", SNAPSHOTS),
    *("cache/*.vectors", "cache/autoencoders/*"),
)
UNREADABLE = (zipfile.BadZipFile, zlib.error, EOFError, KeyError, RuntimeError)


@dataclass(frozen=True)
class Restored:
    aside: Path | None
    """Where the database from before is kept. Restoring that file undoes the restore."""
    lost_marks: int
    withdrawn: int
    """Participants in the backup who were left out, as they have withdrawn since."""


class _MoreWouldGoError(Exception):
    """The home has changed since the user was asked."""


def backup(home: Home, out: Path) -> None:
    """Writes the home to a new file, or over an earlier backup."""
    folder = _folder(home)
    if out.resolve().is_relative_to(folder) or out.is_dir():
        raise BeholderError(f"Name a file outside {folder}, best on another disk.")
    home.require()
    _require_replaceable(home, out)
    pins.pin_older(home)
    with written_whole(out, precious=True) as file, _scratch(out.parent) as scratch:
        with plain_errors(folder):
            sqlite.copy(folder / DATABASE, snapshot := Path(scratch, DATABASE))
        if not sqlite.is_whole(snapshot):
            raise BeholderError(f"The database in {folder} is damaged, so {out} was not written.")
        with zipfile.ZipFile(file, "w", strict_timestamps=False) as archive:
            archive.write(snapshot, DATABASE, zipfile.ZIP_DEFLATED, compresslevel=1)
            for path in (*_kept_files(folder), *folder.glob(withdrawals.NAME)):
                archive.write(path, path.relative_to(folder))


def restore(home: Home, file: Path, confirm: Callable[[str], None] | None) -> Restored:
    """Puts a backup, or a database that Beholder kept aside, in the place of the home's data.

    `confirm` is told what would go, and raises to stop. It is asked again if that changes.
    """
    folder = _folder(home)
    if not file.is_file():
        raise BeholderError(f"There is no file {file}.")
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    with _scratch(folder) as scratch:
        with plain_errors(file):
            _unpack(file, Path(scratch))
            restoring = _Restore(folder, Path(scratch))
        with plain_errors(folder):
            while True:
                with suppress(_MoreWouldGoError):
                    restored = restoring.run(confirm)
                    break
    shutil.rmtree(home.indexes, ignore_errors=True)
    for path in folder.glob(SNAPSHOTS):
        if path.stem not in restoring.snapshots:
            with suppress(OSError):
                path.unlink()
    return restored


class _Restore:
    def __init__(self, folder: Path, unpacked: Path) -> None:
        self._folder, self._unpacked = folder, unpacked
        self._live, self._staged = folder / DATABASE, unpacked / DATABASE
        with sqlite.opened(self._staged) as db:
            self._events, self.snapshots = marks.events(db), snapshots_named(db)

    def run(self, confirm: Callable[[str], None] | None) -> Restored:
        if self._live.exists() and sqlite.is_whole(self._live):
            return self._over_whole_database(confirm)
        aside = self._new_aside() if self._live.exists() else None
        if aside and confirm:
            confirm(f"This replaces the damaged database in {self._folder}.")
        withdrawn = self._prepare(aside or self._new_aside())
        for part in list(self._folder.glob(f"{DATABASE}*")) if aside else ():
            part.replace(self._folder / part.name.replace(DATABASE, (aside or part).name))
        sqlite.copy(self._staged, self._live)
        return Restored(aside, 0, withdrawn)

    def _over_whole_database(self, confirm: Callable[[str], None] | None) -> Restored:
        with sqlite.opened(self._live) as db:  # This also brings it to the newest format.
            agreed = self._lost_marks(db) if confirm else None
        if confirm and agreed is not None:
            confirm(
                f"This puts {self._folder} back as it was at the backup. All that was done since "
                f"goes, with {counted(agreed, 'mark')} that the backup lacks."
            )

        def keep_what_goes() -> Restored:
            sqlite.copy(self._live, before := self._unpacked / "before.db")
            with sqlite.opened(before) as db:
                lost = self._lost_marks(db)
                revision, ids = collections.last_revision(db), sqlite.last_ids(db)
            if confirm and lost != agreed:
                raise _MoreWouldGoError
            with sqlite.opened(self._staged) as db:
                # A running app and its open pages know rows and vectors by these numbers.
                sqlite.skip_ids(db, ids)
                collections.raise_revisions(db, revision + 1)
            before.replace(aside := self._new_aside())
            return Restored(aside, lost or 0, self._prepare(aside))

        return sqlite.replace(self._staged, self._live, keep_what_goes)

    def _lost_marks(self, db: Db) -> int | None:
        """Counts the marks that the backup lacks, or gives None if there is nothing to lose."""
        return None if lookup.is_empty(db) else len(marks.events(db) - self._events)

    def _prepare(self, aside: Path) -> int:
        """Puts the backup's files in place, and erases from its database those who withdrew.

        Gives their number.
        """
        databases = [self._staged, *self._folder.glob("beholder-*.db")]
        withdrawals.gather(self._folder, self._unpacked, databases)
        with sqlite.opened(self._staged) as db:
            withdrawn = withdrawals.erase(self._folder, db)
        # The database that goes aside may name any of them, so they go with it.
        for path in self._folder.glob(SNAPSHOTS):
            _link(path, _files_beside(aside) / path.relative_to(self._folder))
        for path in _kept_files(self._unpacked):
            target = self._folder / (name := path.relative_to(self._unpacked))
            if target.exists() and not filecmp.cmp(path, target, shallow=False):
                _move(target, _files_beside(aside) / name)
            _move(path, target)
        return withdrawn

    def _new_aside(self) -> Path:
        stem = f"beholder-before-restore-{time.strftime('%Y%m%d-%H%M%S')}"
        endings = itertools.chain([""], (f"_{number}" for number in itertools.count(2)))
        paths = (self._folder / f"{stem}{ending}.db" for ending in endings)
        return next(path for path in paths if not path.exists())


def _require_replaceable(home: Home, out: Path) -> None:
    """Refuses a file that is no backup, and a backup with work in it when the home has none."""
    if not out.exists() or not out.stat().st_size:
        return
    with home.reading() as db:
        own = _work_in(db)
    try:
        with zipfile.ZipFile(out) as archive, _scratch(out.parent) as scratch:
            archive.getinfo(DATABASE)
            if all(own):
                return
            with plain_errors(out), sqlite.opened(Path(archive.extract(DATABASE, scratch))) as db:
                theirs = _work_in(db)
    except UNREADABLE as error:
        raise BeholderError(f"{out} is no backup, or is damaged. Name another file.") from error
    if theirs > own:
        raise BeholderError(
            f"{out} holds work that {home.folder} lacks, so it was kept. "
            "Check BEHOLDER_HOME, or name another file."
        )


def _work_in(db: Db) -> tuple[bool, bool]:
    """Whether it has marks, and whether it has anything."""
    return bool(marks.log_point(db)), not lookup.is_empty(db)


def _folder(home: Home) -> Path:
    if home.settings.database_url:
        raise BeholderError("Back up and restore PostgreSQL with pg_dump and pg_restore.")
    return home.folder


def _scratch(beside: Path) -> tempfile.TemporaryDirectory[str]:
    return tempfile.TemporaryDirectory(dir=beside, prefix=".")


def _kept_files(folder: Path) -> list[Path]:
    found = (path for pattern in KEPT for path in folder.glob(pattern))
    return [path for path in found if path.is_file() and not path.name.endswith(".partial")]


def _files_beside(aside: Path) -> Path:
    """The folder for the files that a restore replaced."""
    return aside.with_suffix(".files")


def _move(path: Path, target: Path) -> None:
    target.parent.mkdir(parents=True, exist_ok=True)
    shutil.move(path, target)


def _link(path: Path, target: Path) -> None:
    """Copies a file that never changes, without taking room if the disk allows that."""
    target.parent.mkdir(parents=True, exist_ok=True)
    try:
        target.hardlink_to(path)
    except OSError:
        shutil.copy(path, target)


def _unpack(file: Path, folder: Path) -> None:
    refusal = BeholderError(f"{file} is damaged, or no backup. Nothing was changed.")
    if sqlite.is_beholders(file):
        sqlite.copy(file, folder / DATABASE)
        if _files_beside(file).is_dir():
            shutil.copytree(_files_beside(file), folder, dirs_exist_ok=True)
    else:
        try:
            with zipfile.ZipFile(file) as archive:
                size = sum(each.file_size for each in archive.infolist())
                if size > shutil.disk_usage(folder).free:
                    raise BeholderError(f"The disk has no room for {file}.")
                archive.getinfo(DATABASE)
                archive.extractall(folder)
        except UNREADABLE as error:
            raise refusal from error
    if not sqlite.is_beholders(folder / DATABASE) or not sqlite.is_whole(folder / DATABASE):
        raise refusal

"""One zip with all that a home cannot make again quickly. Both ways work while the app runs."""

import shutil
import tempfile
import time
import zipfile
import zlib
from collections.abc import Callable
from pathlib import Path

from core.errors import BeholderError
from core.files import written_whole
from core.names import counted
from core.settings import read_settings
from core.workflows.home import DATABASE, home, plain_errors
from db import collections, lookup, marks, sqlite

KEPT = (
    *("uploads/**/*", "examples/*", "samples/faces/*"),
    *("cache/*.vectors", "cache/autoencoders/*"),
)


def backup(out: Path) -> None:
    folder = _folder()
    if out.resolve().is_relative_to(folder) or out.is_dir():
        raise BeholderError(f"Name a file outside {folder}, best on another disk.")
    home()
    with written_whole(out, precious=True) as file, _scratch(out.parent) as scratch:
        with plain_errors(folder):
            sqlite.copy(folder / DATABASE, snapshot := Path(scratch, DATABASE))
        if not sqlite.is_whole(snapshot):
            raise BeholderError(f"The database in {folder} is damaged, so {out} was not written.")
        with zipfile.ZipFile(file, "w", strict_timestamps=False) as archive:
            archive.write(snapshot, DATABASE, zipfile.ZIP_DEFLATED, compresslevel=1)
            for path in _kept_files(folder):
                archive.write(path, path.relative_to(folder))


def restore(backup_file: Path, confirm: Callable[[str], None]) -> Path | None:
    """`confirm` is told what would go, and raises to stop. Gives where the old database is kept."""
    folder = _folder()
    live, aside = folder / DATABASE, None
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    with _scratch(folder) as scratch, plain_errors(backup_file):
        staged = _unpacked(backup_file, Path(scratch))
        with sqlite.opened(staged) as db:
            theirs = marks.events(db)
        is_whole, revision, ids = not live.exists() or sqlite.is_whole(live), 0, {}
        if not is_whole:
            confirm(f"This replaces the damaged database in {folder}.")
        elif live.exists():
            with sqlite.opened(live) as db:
                lost, is_empty = len(marks.events(db) - theirs), lookup.is_empty(db)
                revision, ids = collections.last_revision(db), sqlite.last_ids(db)
            if not is_empty:
                confirm(
                    f"This puts {folder} back as it was at the backup. All that was done since "
                    f"goes, with {counted(lost, 'mark')} that the backup lacks."
                )
        with sqlite.opened(staged) as db:
            # A running app and its open pages know rows and vectors by these numbers.
            sqlite.skip_ids(db, ids)
            collections.raise_revisions(db, revision + 1)
        for path in _kept_files(Path(scratch)):
            (target := folder / path.relative_to(scratch)).parent.mkdir(parents=True, exist_ok=True)
            path.replace(target)
        if live.exists():
            aside = folder / f"beholder-before-restore-{time.strftime('%Y%m%d-%H%M%S')}.db"
            if is_whole:
                sqlite.copy(live, aside)
            else:
                for part in list(folder.glob(f"{DATABASE}*")):
                    part.replace(folder / part.name.replace(DATABASE, aside.name))
        sqlite.copy(staged, live)
    return aside


def _folder() -> Path:
    settings = read_settings()
    if settings.database_url:
        raise BeholderError("Back up and restore PostgreSQL with pg_dump and pg_restore.")
    return settings.home


def _scratch(beside: Path) -> tempfile.TemporaryDirectory[str]:
    return tempfile.TemporaryDirectory(dir=beside, prefix=".")


def _kept_files(folder: Path) -> list[Path]:
    found = (path for pattern in KEPT for path in folder.glob(pattern))
    return [path for path in found if path.is_file() and not path.name.endswith(".partial")]


def _unpacked(backup_file: Path, folder: Path) -> Path:
    refusal = BeholderError(f"{backup_file} is damaged, or no backup. Nothing was changed.")
    if not backup_file.is_file():
        raise BeholderError(f"There is no file {backup_file}.")
    try:
        with zipfile.ZipFile(backup_file) as archive:
            if sum(each.file_size for each in archive.infolist()) > shutil.disk_usage(folder).free:
                raise BeholderError(f"The disk has no room for {backup_file}.")
            archive.getinfo(DATABASE)
            archive.extractall(folder)
    except (zipfile.BadZipFile, zlib.error, EOFError, KeyError, RuntimeError) as error:
        raise refusal from error
    if not (folder / DATABASE).stat().st_size or not sqlite.is_whole(folder / DATABASE):
        raise refusal
    return folder / DATABASE

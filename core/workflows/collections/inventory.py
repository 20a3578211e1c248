"""Recording which files a collection's folder holds, and the image in each."""

import os
from collections.abc import Collection as Several
from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import Any

from beholder.core.errors import BeholderError
from beholder.core.images import folders, identity
from beholder.core.images.folders import Stamp
from beholder.core.progress import Report
from beholder.core.workflows.collections import defining, indexing_runs, older_images
from beholder.core.workflows.collections.collections import Collection
from beholder.db import collections as queries

ROWS = 1_000
"""Written in one transaction, so that no one's mark waits long for its turn."""
FINGERPRINTS = 200_000
"""Gathered before they are stored. Any that a crash loses are taken at the next refresh."""
THREAD_BYTES = 100_000
"""A smaller file is read sooner than it is handed to a thread."""


def record_files(collection: Collection, paths: Sequence[str], report: Report) -> bool:
    """Brings the collection's rows in line with `paths`, which are all of its folder's pictures.

    Says whether any row may have changed.
    """
    inventory = _Inventory(collection, report)
    printable = [os.fsencode(path).decode(errors="replace") for path in paths]
    chosen = inventory.within_limit(printable)
    has_new, gone = inventory.record(chosen), inventory.known.keys() - set(chosen)
    # Its drive may have been unplugged meanwhile.
    defining.require_images(collection.home, collection.folder)
    with indexing_runs.changing(collection) as db:
        queries.change_files(db, collection.id, gone, present=False)
    return has_new or bool(gone)


class _Inventory:
    def __init__(self, collection: Collection, report: Report) -> None:
        self._collection, self._report = collection, report
        with collection.home.reading() as db:
            self.known = queries.present_files(db, collection.id)
        self._problems: dict[str, str] = {}
        self._taken: set[str] = set()
        """The images that have their file, and so cannot have gone to another."""
        self._by_hash: dict[str, str] = {}

    def within_limit(self, paths: list[str]) -> list[str]:
        """The files that the collection has keep their places, and marked ones come first."""
        readable = {path for path in paths if not folders.is_unread(path)}
        if self._collection.subset is None or len(readable) <= self._collection.subset:
            return paths
        own = {path: row.image for path, row in self.known.items() if not row.problem}
        own |= self._renamed(own, readable)
        marked = {path for path, image in own.items() if image in self._marked}
        chosen = folders.subset(readable, self._collection.subset, marked, own)
        return chosen + [path for path in paths if path not in readable]

    def record(self, paths: list[str]) -> bool:
        """Stores the files that are new, have changed, or had a problem. Says if there were any."""
        stamps, unchanged = {}, set()
        for done, path in enumerate(paths):
            if not done % ROWS:
                self._report("Looking for changes", done, len(paths))
            stamp, row = self._stamp(path), self.known.get(path)
            if row and not row.problem and stamp == (row.size, row.modified):
                self._taken.add(row.image)
                unchanged.add(path)
            if path not in unchanged or (row and not row.fingerprint):
                stamps[path] = stamp
        lost = older_images.Lost(self._collection.home, self._older(self.known.keys() - unchanged))
        changed = sorted(stamps)
        fingerprints: dict[str, str] = {}
        try:
            for start in range(0, len(changed), ROWS):
                some = {path: stamps[path] for path in changed[start : start + ROWS]}
                images, new = self._identified(some, lost, start, len(changed))
                self._decode_older({image: p for p, image in images.items() if image in new})
                rows = [self._row(path, some[path], images.get(path)) for path in some]
                with indexing_runs.changing(self._collection) as db:
                    queries.put_files(db, self._collection.id, rows)
                fingerprints |= new
                if len(fingerprints) >= FINGERPRINTS:
                    self._store(fingerprints)
        finally:
            self._store(fingerprints)
        return bool(changed)

    def _store(self, fingerprints: dict[str, str]) -> None:
        """Stores and empties them. In order, a transaction touches few of the table's pages."""
        images = sorted(fingerprints)
        for start in range(0, len(images), ROWS):
            some = {image: fingerprints.pop(image) for image in images[start : start + ROWS]}
            with self._collection.home.writing() as db:
                queries.put_fingerprints(db, some)

    def _decode_older(self, paths: Mapping[str, str]) -> None:
        """Of these images without a fingerprint, those that were indexed before are read anew."""
        with self._collection.home.reading() as db:
            older = {place.image for place in queries.places(db, paths)}
        files = {image: self._file(paths[image]) for image in older}
        older_images.decode_anew(self._collection.home, files, self._report)

    def _identified(
        self, stamps: Mapping[str, Stamp | None], lost: older_images.Lost, done: int, total: int
    ) -> tuple[dict[str, str], dict[str, str]]:
        """Each readable file's image, and the fingerprints that are not stored yet."""
        read = {}
        for number, (path, hashes) in enumerate(self._read(stamps), done):
            self._report("Reading files", number, total)
            if hashes:
                read[path] = hashes
        with self._collection.home.reading() as db:
            stored = queries.fingerprints(db, (digest for digest, _ in read.values()))
            alike = queries.with_fingerprints(db, {each for _, each in read.values()})
        images, new = {}, {}
        for path, (digest, fingerprint) in read.items():
            row, same = self.known.get(path), alike.get(fingerprint, [])
            if row and row.image in (digest, *same):
                image = row.image
            elif digest in stored or digest in self._by_hash or digest in lost:
                image = self._by_hash.get(digest, digest)
            elif free := [each for each in same if each not in self._taken]:
                image = min(free, key=lambda each: len(free) > 1 and each not in self._marked)
            else:
                image = lost.find(self._file(path), row.image if row else None) or digest
            images[path] = self._by_hash[digest] = image
            self._taken.add(image)
            if image not in same and image not in stored:
                new[image] = fingerprint
        return images, new

    def _read(
        self, stamps: Mapping[str, Stamp | None]
    ) -> Iterator[tuple[str, tuple[str, str] | None]]:
        pool = ThreadPoolExecutor(min(8, os.cpu_count() or 1))
        try:
            sizes = {path: stamp.size for path, stamp in stamps.items() if stamp}
            jobs = {p: pool.submit(self._hashes, p, True) for p in sizes if sizes[p] > THREAD_BYTES}
            for path in sizes:
                yield path, jobs[path].result() if path in jobs else self._hashes(path, False)
        finally:
            pool.shutdown(cancel_futures=True)

    def _hashes(self, path: str, is_large: bool) -> tuple[str, str] | None:
        """The file's hash and fingerprint, if it can be read."""
        try:
            # Asking is quicker than decoding it again. A JPEG is not decoded.
            if is_large and not path.lower().endswith((".jpg", ".jpeg")):
                digest = identity.file_hash(self._file(path))
                with self._collection.home.reading() as db:
                    if stored := queries.fingerprints(db, [digest]):
                        return digest, stored[digest]
            return identity.hashes(f"{self._collection.folder}/{path}")
        except OSError as error:
            self._problems[path] = f"{error.strerror}"
        return None

    def _stamp(self, path: str) -> Stamp | None:
        try:
            return folders.stamp(f"{self._collection.folder}/{path}")
        except OSError as error:
            is_text = "\ufffd" not in path
            self._problems[path] = f"{error.strerror}" if is_text else "its name is not valid text"
        except BeholderError as error:
            self._problems[path] = str(error)
        return None

    def _row(self, path: str, stamp: Stamp | None, image: str | None) -> dict[str, Any]:
        size, modified = stamp or (0, 0)
        problem = self._problems.get(path)
        return dict(path=path, image=image, problem=problem, size=size, modified=modified)  # noqa: C408

    def _renamed(self, own: Mapping[str, str], paths: set[str]) -> dict[str, str]:
        """The files outside the collection that hold an image whose own file has gone."""
        gone = [self.known[path] for path in own.keys() - paths]
        wanted = {key: row.image for row in gone for key in (row.image, row.fingerprint) if key}
        missing, sizes = {row.image for row in gone}, {row.size for row in gone}
        stamps = {path: self._stamp(path) for path in paths - own.keys()} if gone else {}
        likely = {path for path, stamp in stamps.items() if stamp and stamp.size in sizes}
        found = {}
        for done, path in enumerate(
            sorted(filter(stamps.get, stamps), key=lambda p: p not in likely)
        ):
            # Reading every file is worth its time only for marks.
            if not missing or (path not in likely and missing.isdisjoint(self._marked)):
                break
            self._report("Looking for renamed images", done, len(stamps))
            with suppress(OSError):
                for key in identity.keys(self._file(path)) & wanted.keys():
                    found[path] = wanted[key]
                    missing.discard(wanted[key])
        return found

    def _older(self, paths: Several[str]) -> dict[str, bool]:
        """Those of the files' images that have no fingerprint, and whether each is marked."""
        rows = (self.known[path] for path in paths)
        older = {row.image for row in rows if row.image and not row.problem and not row.fingerprint}
        return {image: image in self._marked for image in older}

    def _file(self, path: str) -> Path:
        return self._collection.folder / path

    @cached_property
    def _marked(self) -> set[str]:
        with self._collection.home.reading() as db:
            return queries.marked_images(db)

"""Raw vectors on disk, keyed by a SHA-256 hash."""

import itertools
import threading
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from filelock import FileLock
from numpy.typing import NDArray

from beholder.core.errors import BeholderError
from beholder.core.vectors import Flags, Floats, Rows

CHUNK = 16_384


class VectorCache:
    """One append-only file of (hash, float16 vector, checksum) records, which processes can share.

    A key sits in its vector's own record, so no crash can pair it with another vector. The last
    vector stored for a key stands, and a damaged record counts as missing.
    """

    def __init__(self, path: Path, dimensions: int) -> None:
        self._path, self.dimensions = path, dimensions
        fields = [("key", "V32"), ("vector", "<f2", dimensions), ("check", "<u8")]
        self._record = np.dtype(fields, align=True)
        self._prefixes, self._places = np.empty(0, "<u8"), np.empty(0, np.intp)
        """Every record's first 8 bytes in order, and where each is. A dict would take seconds."""
        self._last = b""
        self._reading = threading.Lock()

    def find(self, keys: Sequence[str]) -> Rows:
        """Each key's place in the file, or -1."""
        with self._reading:
            self._catch_up()
            prefixes, places = self._prefixes, self._places
        wanted = np.frombuffer(bytes.fromhex("".join(keys)), "V32")
        own, found = wanted.view("<u8")[::4], np.full(len(keys), -1, np.intp)
        rows = np.argsort(own)
        at = np.searchsorted(prefixes, own[rows], "right")
        # Each key's records are tried from the last one back, until one is whole.
        while len(rows):
            rows, at = rows[at > 0], at[at > 0] - 1
            fits = prefixes[at] == own[rows]
            rows, at = rows[fits], at[fits]
            is_whole = self._holds(places[at], wanted[rows])
            found[rows[is_whole]] = places[at[is_whole]]
            rows, at = rows[~is_whole], at[~is_whole]
        return found

    def missing(self, keys: Sequence[str]) -> list[str]:
        return Layered([self]).missing(keys)

    def read(self, places: Rows) -> Floats:
        vectors = np.empty((len(places), self.dimensions), np.float32)
        for start in range(0, len(places), CHUNK):
            records = self._records(places[start : start + CHUNK])
            if (records["check"] != _checksums(records)).any():
                self._last = b""
                raise BeholderError("The cache was damaged while in use. Try again to rebuild it.")
            vectors[start : start + CHUNK] = records["vector"]
        return vectors

    def add(self, keys: Sequence[str], vectors: Floats) -> None:
        records = np.zeros(len(keys), self._record)
        records["key"] = [bytes.fromhex(key) for key in keys]
        records["vector"] = vectors
        records["check"] = _checksums(records)
        self._path.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(f"{self._path}.lock"), self._path.open("ab") as file:
            if torn := self._path.stat().st_size % self._record.itemsize:
                file.truncate(self._path.stat().st_size - torn)
            file.write(records.data)

    def _records(self, places: Rows) -> NDArray[Any]:
        """Each run of neighbours in one read. What the file lacks stays zero."""
        records = np.zeros(len(places), self._record)
        starts = np.flatnonzero(np.diff(places, prepend=-2) != 1).tolist()
        with suppress(FileNotFoundError), self._path.open("rb", buffering=0) as file:
            for start, end in itertools.pairwise([*starts, len(places)]):
                file.seek(int(places[start]) * self._record.itemsize)
                file.readinto(records[start:end].view(np.uint8).data)
        return records

    def _ending(self, count: int) -> bytes:
        return self._records(np.arange(max(count - 1, 0), count)).view(np.uint8).tobytes()

    def _holds(self, places: Rows, keys: NDArray[np.void]) -> Flags:
        """Whether each place has a whole record of its key."""
        holds, order = np.empty(len(places), bool), np.argsort(places)
        for start in range(0, len(places), CHUNK):
            records = self._records(places[some := order[start : start + CHUNK]])
            holds[some] = (records["key"] == keys[some]) & (records["check"] == _checksums(records))
        return holds

    def _catch_up(self) -> None:
        count = self._path.stat().st_size // self._record.itemsize if self._path.exists() else 0
        known = len(self._places)
        if count < known or self._ending(known) != self._last:
            known = 0  # The file was replaced.
        elif count == known:
            return
        prefixes, self._last = [self._prefixes[:known]], b""
        for start in range(known, count, CHUNK):
            records = self._records(np.arange(start, min(start + CHUNK, count)))
            prefixes.append(records.view("<u8").reshape(len(records), -1)[:, 0].copy())
            self._last = records[-1:].view(np.uint8).tobytes()
        order = np.argsort(every := np.concatenate(prefixes), kind="stable")
        self._prefixes = every[order]
        self._places = np.r_[self._places[:known], np.arange(known, count)][order]


@dataclass(frozen=True)
class Layered:
    """Several caches read as one, in which the first that has a key stands."""

    caches: Sequence[VectorCache]

    def find(self, keys: Sequence[str]) -> Rows:
        """Each key's place, or -1."""
        places = np.full(len(keys), -1, np.intp)
        for layer, cache in enumerate(self.caches):
            if (lacking := places < 0).any():
                found = cache.find(list(itertools.compress(keys, lacking.tolist())))
                places[lacking] = np.where(found < 0, -1, found * len(self.caches) + layer)
        return places

    def missing(self, keys: Sequence[str]) -> list[str]:
        return list(dict.fromkeys(itertools.compress(keys, (self.find(keys) < 0).tolist())))

    def read(self, places: Rows) -> Floats:
        vectors = np.empty((len(places), self.caches[0].dimensions), np.float32)
        within, layers = np.divmod(places, len(self.caches))
        for layer, cache in enumerate(self.caches):
            rows = np.flatnonzero(layers == layer)
            for start in range(0, len(rows), CHUNK):
                some = rows[start : start + CHUNK]
                vectors[some] = cache.read(within[some])
        return vectors


def _checksums(records: NDArray[Any]) -> NDArray[np.uint64]:
    """One more than the sum of a record's other 64-bit words, so that zeros do not pass."""
    words = records.view("<u8").reshape(len(records), records.itemsize // 8)
    return words[:, :-1].sum(axis=1) + np.uint64(1)

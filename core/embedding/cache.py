"""Raw vectors on disk, keyed by a SHA-256 hash."""

import threading
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from filelock import FileLock
from numpy.typing import NDArray

from core.vectors import Floats, Rows


class VectorCache:
    """One append-only file of (hash, float16 vector) records, which processes can share.

    A key sits in its vector's own record, so no crash can pair it with another vector. The last
    vector stored for a key stands.
    """

    def __init__(self, path: Path, dimensions: int) -> None:
        self._path = path
        self._record = np.dtype([("key", "V32"), ("vector", "<f2", dimensions)])
        self._records: NDArray[Any] = np.empty(0, self._record)
        self._rows: dict[bytes, int] = {}
        self._reading = threading.Lock()

    def find(self, keys: Sequence[str]) -> Rows:
        """Each key's place in the file, or -1."""
        self._catch_up()
        return np.array([self._rows.get(bytes.fromhex(key), -1) for key in keys], np.intp)

    def missing(self, keys: Sequence[str]) -> list[str]:
        absent = (key for key, row in zip(keys, self.find(keys), strict=True) if row < 0)
        return list(dict.fromkeys(absent))

    def read(self, places: Rows) -> Floats:
        return np.asarray(self._records["vector"][places], np.float32)

    def add(self, keys: Sequence[str], vectors: Floats) -> None:
        records = np.empty(len(keys), self._record)
        records["key"] = [bytes.fromhex(key) for key in keys]
        records["vector"] = vectors
        self._path.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(f"{self._path}.lock"), self._path.open("ab") as file:
            if torn := self._path.stat().st_size % self._record.itemsize:
                file.truncate(self._path.stat().st_size - torn)
            file.write(records.tobytes())

    def _catch_up(self) -> None:
        with self._reading:
            size = self._path.stat().st_size if self._path.exists() else 0
            count, known = size // self._record.itemsize, len(self._records)
            if count < known:
                self._records, self._rows, known = np.empty(0, self._record), {}, 0
            if count > known:
                self._records = np.memmap(self._path, self._record, "r", shape=count)
                keys = self._records["key"][known:].tolist()
                self._rows.update(zip(keys, range(known, count), strict=True))

"""Handing an upload to the readers, which take paths."""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import streamlit as st
from streamlit.runtime.uploaded_file_manager import UploadedFile

from core import limits


def table_uploader(label: str) -> UploadedFile | None:
    return st.file_uploader(
        label, ["csv", "tsv", "txt", "xlsx"], max_upload_size=limits.TABLE_BYTES // 10**6
    )


@contextmanager
def on_disk(upload: UploadedFile) -> Iterator[Path]:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, Path(upload.name).name)
        path.write_bytes(upload.getvalue())
        yield path

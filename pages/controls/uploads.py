"""Handing an upload to the readers, which take paths."""

import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

import streamlit as st
from streamlit.runtime.uploaded_file_manager import UploadedFile

from beholder.core import limits
from beholder.core.errors import BeholderError

Result = TypeVar("Result")


def table_uploader(label: str, key: str | None = None) -> UploadedFile | None:
    kinds, most = ["csv", "tsv", "txt", "xlsx"], limits.TABLE_BYTES // 10**6
    return st.file_uploader(label, kinds, key=key, max_upload_size=most)


def read_upload(upload: UploadedFile | None, read: Callable[[Path], Result]) -> Result:
    """Calls `read` on a copy of the upload. An error names the file, not the copy."""
    if upload is None:
        raise BeholderError("Choose a file first.")
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, Path(upload.name).name)
        path.write_bytes(upload.getvalue())
        try:
            return read(path)
        except BeholderError as error:
            raise BeholderError(str(error).replace(str(path), path.name)) from error

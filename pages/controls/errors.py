"""The one place where pages show errors."""

from collections.abc import Iterator
from contextlib import contextmanager

import streamlit as st

from core.errors import BeholderError
from pages.controls.text import plain


def show_error(error: Exception) -> bool:
    known = isinstance(error, BeholderError | OSError)
    st.error(plain(str(error)) if known else "Something went wrong. The terminal has the details.")
    return True


@contextmanager
def errors_here() -> Iterator[None]:
    """Shows a form's error beside it, and lets the rest of the page run."""
    try:
        yield
    except BeholderError as error:
        show_error(error)

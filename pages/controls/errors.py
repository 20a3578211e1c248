"""The one place where pages word errors."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager

import streamlit as st

from beholder.core.errors import BeholderError
from beholder.pages.controls.text import plain


def message(error: BaseException) -> str:
    if isinstance(error, BeholderError | OSError):
        return str(error)
    logging.getLogger(__name__).error("A page failed", exc_info=error)
    return "Something went wrong. The terminal has the details."


def show_error(error: BaseException) -> bool:
    st.error(plain(message(error)))
    return True


@contextmanager
def errors_here() -> Iterator[None]:
    """Shows an error of this part of the page here, and lets the rest of the page run."""
    try:
        yield
    except BeholderError as error:
        show_error(error)

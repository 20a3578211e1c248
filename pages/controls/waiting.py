"""Showing that something slow is under way."""

from collections.abc import Iterator
from concurrent.futures import Future
from contextlib import contextmanager
from typing import Any

import streamlit as st

from beholder.core.progress import Report


def bar(step: str, done: int, total: int) -> tuple[float, str]:
    """What `st.progress` takes."""
    return (min(done / total, 1), f"{step}: {done:,} of {total:,}") if total else (0, f"{step}…")


@contextmanager
def progress() -> Iterator[Report]:
    """Shows nothing unless the block reports."""
    slot = st.empty()

    def report(step: str, done: int, total: int) -> None:
        slot.progress(*bar(step, done, total))

    yield report
    slot.empty()


@st.fragment(run_every=0.4)
def rerun_when_done(future: Future[Any]) -> None:
    if future.done():
        st.rerun()

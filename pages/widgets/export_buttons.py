"""Downloading sessions."""

import functools

import streamlit as st

from core.workflows import exports
from core.workflows.sessions import Filter
from pages.widgets import entry


def export_buttons(chosen: Filter) -> None:
    with st.popover("Export", icon=":material/download:"):
        st.caption("The sessions that the filters let through.")
        labels = {exports.Format.CSV: "CSV tables", exports.Format.TREC: "TREC qrels and runs"}
        for form, label in labels.items():
            content = functools.partial(_zip, form, chosen)
            entry.download(label, f"beholder-{form}.zip", content)


def _zip(form: exports.Format, chosen: Filter) -> bytes:
    return exports.zipped(exports.export(form, chosen))

"""Downloading sessions, and taking in a colleague's."""

import functools

import streamlit as st

from core.workflows import exports
from core.workflows.exchange import merging
from core.workflows.sessions import Filter
from pages.controls.errors import errors_here
from pages.controls.text import plain
from pages.controls.uploads import on_disk
from pages.frame import entry


def export_buttons(chosen: Filter) -> None:
    with st.popover("Export", icon=":material/download:"):
        st.caption("The sessions that the filters let through.")
        labels = {exports.Format.CSV: "CSV tables", exports.Format.TREC: "TREC qrels and runs"}
        for form, label in labels.items():
            content = functools.partial(_zip, form, chosen)
            entry.download(label, f"beholder-{form}.zip", content)


def import_button() -> None:
    with st.popover("Import", icon=":material/upload:"), errors_here():
        upload = st.file_uploader("A colleague's export of CSV tables", ["zip", "json"])
        name = st.text_input(
            "Under the name",
            placeholder="The one that it has",
            help="A user of the same name here is taken to be the same person.",
        )
        if st.button("Merge it", type="primary", disabled=not upload) and upload:
            with on_disk(upload) as path:
                st.success(plain(str(merging.merge(path, name.strip() or None))))


def _zip(form: exports.Format, chosen: Filter) -> bytes:
    return exports.zipped(exports.export(form, chosen))

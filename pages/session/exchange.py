"""Downloading sessions, and taking in a colleague's."""

import functools

import streamlit as st

from beholder.core.workflows.sessions.sessions import Filter
from beholder.core.workflows.storage import exports, merging
from beholder.pages.controls import actions, pickers
from beholder.pages.controls.actions import Action
from beholder.pages.controls.uploads import read_upload
from beholder.pages.frame import entry
from beholder.pages.server.served import home


def export_buttons(chosen: Filter) -> None:
    with st.popover("Export", icon=":material/download:"):
        st.caption("The sessions that the filters let through.")
        labels = {exports.Format.CSV: "CSV tables", exports.Format.TREC: "TREC qrels and runs"}
        for form, label in labels.items():
            content = functools.partial(_zip, form, chosen)
            entry.download(label, f"beholder-{form}.zip", content)


def import_button() -> None:
    def merged(added: object) -> None:
        actions.confirm(added)
        pickers.choose("sessions of", "")

    with Action("import sessions").popover("Import", icon=":material/upload:") as take:
        label = "A colleague's export of CSV tables"
        upload = st.file_uploader(label, ["zip", "json"], key=f"{take.key} file")
        name = st.text_input(
            "Under the name",
            key=f"{take.key} name",
            placeholder="The one that it has",
            help="A user of the same name here is taken to be the same person.",
        )
        take.button(
            "Merge it",
            lambda: read_upload(
                upload, lambda path: merging.merge(home(), path, name.strip() or None)
            ),
            merged,
            type="primary",
            disabled=not upload,
        )


def _zip(form: exports.Format, chosen: Filter) -> bytes:
    return exports.zipped(exports.export(home(), form, chosen))

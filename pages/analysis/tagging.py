"""Adding tags and a hierarchy to a collection."""

import streamlit as st

from core import limits
from core.analysis.analysis import ESTIMATE
from core.analysis.ontology import FACES
from core.tables.reading import read_text
from core.workflows import indexing
from core.workflows.analysis import tagging
from pages.analysis.loading import profile_picker
from pages.analysis.selecting import View
from pages.controls import waiting
from pages.controls.errors import errors_here
from pages.controls.uploads import on_disk, table_uploader
from pages.frame import entry


def tags_tab(view: View) -> None:
    collection = view.analyzer.collection
    estimates, files = st.columns(2, gap="large")
    with estimates:
        st.subheader("Estimated tags", anchor=False)
        for each in tagging.estimates(collection):
            with st.container(horizontal=True, vertical_alignment="center"):
                share = f": the {each.share:.0%} most like it" if each.share else ""
                st.text(each.name + ESTIMATE + share, width="stretch")
                remove = tagging.remove_estimate
                st.button(
                    "Remove", f"remove {each.name}", on_click=remove, args=(collection, each.name)
                )
        with st.form("phrase", clear_on_submit=True), errors_here():
            phrase = st.text_input("A phrase", placeholder="a face seen from the side")
            percent = st.slider("Give it to the images most like it", 1, 50, 10, format="%d%%")
            if st.form_submit_button("Add this phrase"):
                tagging.estimate_by_phrase(collection, phrase, percent / 100)
                st.rerun()
        with st.container(border=True):
            profile = profile_picker("to take labels from")
            if st.button("Add this profile", disabled=not profile) and profile:
                tagging.estimate_by_profile(collection, profile)
                st.rerun()
    with files:
        st.subheader("Your own files", anchor=False)
        with st.form("tags", clear_on_submit=True), errors_here():
            table = table_uploader("A table of tags, in the place of any that you gave before")
            if st.form_submit_button("Use these tags") and table:
                with on_disk(table) as path, waiting.progress() as report:
                    indexing.keep_tags(collection, path, report)
                st.rerun()
        with st.form("ontology", clear_on_submit=True), errors_here():
            most = limits.ONTOLOGY_BYTES // 10**6
            upload = st.file_uploader("An ontology in Turtle", ["ttl"], max_upload_size=most)
            if st.form_submit_button("Use this ontology") and upload:
                with on_disk(upload) as path:
                    tagging.set_ontology(collection, read_text(path))
                st.rerun()
        with st.container(horizontal=True, vertical_alignment="center"):
            turtle = tagging.ontology(collection)
            entry.download("The ontology in use", "ontology.ttl", turtle.encode)
            if turtle != FACES:
                back = tagging.set_ontology
                st.button("Go back to the one for faces", on_click=back, args=(collection, FACES))

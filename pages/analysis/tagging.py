"""Adding tags and a hierarchy to a collection."""

from functools import partial

import streamlit as st

from beholder.core import limits
from beholder.core.analysis.analysis import ESTIMATE
from beholder.core.analysis.ontology import FACES
from beholder.core.tables.reading import read_text
from beholder.core.workflows.analysis import tagging
from beholder.core.workflows.collections import indexing
from beholder.core.workflows.collections.collections import Collection
from beholder.pages.analysis.loading import profile_picker
from beholder.pages.analysis.selecting import View
from beholder.pages.controls import actions
from beholder.pages.controls.actions import Action
from beholder.pages.controls.uploads import read_upload, table_uploader
from beholder.pages.frame import entry


def tags_tab(view: View) -> None:
    estimates, files = st.columns(2, gap="large")
    with estimates:
        _estimates(view.analyzer.collection)
    with files:
        _own_files(view.analyzer.collection)


def _estimates(collection: Collection) -> None:
    st.subheader("Estimated tags", anchor=False)
    for each in tagging.estimates(collection):
        with st.container(horizontal=True, vertical_alignment="center"):
            share = f": the {each.share:.0%} most like it" if each.share else ""
            st.text(each.name + ESTIMATE + share, width="stretch")
            Action("remove estimate", (collection.id, each)).button(
                "Remove", partial(tagging.remove_estimate, collection, each.name)
            )
    with Action("estimate by phrase", collection.id).form(border=True) as add:
        phrase = st.text_input("A phrase", key=add.key, placeholder="a face seen from the side")
        percent = st.slider("Give it to the images most like it", 1, 50, 10, format="%d%%")
        add.button(
            "Add this phrase",
            partial(tagging.estimate_by_phrase, collection, phrase, percent / 100),
        )
    with st.container(border=True):
        if profile := profile_picker("to take labels from"):
            Action("estimate by profile", (collection.id, profile.id)).button(
                "Add this profile", partial(tagging.estimate_by_profile, collection, profile)
            )


def _own_files(collection: Collection) -> None:
    st.subheader("Your own files", anchor=False)
    with Action("use tags", collection.id).form(border=True) as tags:
        table = table_uploader(
            "A table of tags, in the place of any that you gave before", tags.key
        )
        tags.button(
            "Use these tags",
            lambda: read_upload(
                table, lambda path: indexing.keep_tags(collection, path, tags.report)
            ),
            lambda done: actions.confirm("The tags are in use.", *done.unused),
        )
    with Action("use ontology", collection.id).form(border=True) as own:
        most = limits.ONTOLOGY_BYTES // 10**6
        upload = st.file_uploader(
            "An ontology in Turtle", ["ttl"], key=own.key, max_upload_size=most
        )
        own.button(
            "Use this ontology",
            lambda: tagging.set_ontology(collection, read_upload(upload, read_text)),
            lambda _: actions.confirm("The ontology is in use."),
        )
    with st.container(horizontal=True, vertical_alignment="center"):
        turtle = tagging.ontology(collection)
        entry.download("The ontology in use", "ontology.ttl", turtle.encode)
        if turtle != FACES:
            Action("reset ontology", (collection.id, hash(turtle))).button(
                "Go back to the one for faces", partial(tagging.set_ontology, collection, FACES)
            )

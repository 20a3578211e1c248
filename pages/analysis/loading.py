"""Making a run from a table of results, or from a profile."""

from pathlib import Path

import pandas as pd
import streamlit as st

from core.tables.results import Role, guess, layout
from core.workflows import collections, profiles
from core.workflows.analysis import runs
from core.workflows.analysis.runs import Run
from core.workflows.collections import Collection
from core.workflows.profiles import Profile
from core.workflows.search import Context
from pages.controls import waiting
from pages.controls.errors import errors_here
from pages.controls.uploads import on_disk, table_uploader
from pages.frame import place

PREVIEW = 5
MOST_COLUMNS = 24


def new_run() -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        st.header("Find where a model fails", anchor=False, width="stretch")
        collection = place.collection_picker()
    table_tab, profile_tab = st.tabs(["A model's results", "A profile"])
    with table_tab, errors_here():
        _from_table(collection)
    with profile_tab, errors_here():
        st.write("Each mark is set against a model that was fitted without it.")
        profile = profile_picker("to analyse")
        if st.button("Analyse this profile", type="primary", disabled=not profile) and profile:
            with waiting.progress() as report:
                context = Context.of_profile(collection.name, profile.name, profile.user, report)
                _open(runs.from_profile(context))


def profile_picker(purpose: str) -> Profile | None:
    every = [(user, name) for user in profiles.user_names() for name in profiles.taught(user)]
    chosen = st.selectbox(
        f"The profile {purpose}",
        every,
        format_func=lambda each: f"{each[1]} ({each[0]})",
        placeholder="Mark some images on the Search page first",
        width=480,
    )
    return profiles.find(*chosen) if chosen else None


def _from_table(collection: Collection) -> None:
    upload = table_uploader("A table of images, predictions and true labels, or of pairs")
    if upload is None:
        return
    with on_disk(upload) as path:
        table, named = layout(path)
    if named is None:
        st.info("The file has no header that names its columns. Check what each one holds.")
    start, row = named or guess(table), st.container(horizontal=True)
    titles = [f"{at} {heading}".strip() for at, heading in enumerate(table.headings, 1)]
    roles = list(start)
    with row:
        for at, role in enumerate(start[:MOST_COLUMNS]):
            key = f"{upload.file_id} {at}"
            st.selectbox(f"Column {at + 1}", list(Role), list(Role).index(role), key=key, width=170)
            roles[at] = Role(st.session_state[key])
    first = [cells[: len(titles)] for _, cells in table.lines[:PREVIEW]]
    st.dataframe(pd.DataFrame(first, columns=titles), hide_index=True)
    with st.container(horizontal=True, vertical_alignment="bottom"):
        name = st.text_input("Name", Path(upload.name).stem, width=320)
        tags, truth = collections.tags(collection), None
        if not {Role.LABEL, Role.CORRECT, Role.NUMBER} & set(roles):
            options = [*tags.classes, *tags.flags]
            truth = st.selectbox("True labels", options, None, placeholder="What fits", width=260)
        if st.button("Analyse", type="primary"):
            _open(runs.from_table(collection, name, table, roles, truth))


def _open(run: Run) -> None:
    st.session_state["open run"] = run.id
    st.rerun()

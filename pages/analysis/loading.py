"""Making a run from a table of results, or from a profile."""

from functools import partial
from pathlib import Path

import pandas as pd
import streamlit as st

from beholder.core.tables.results import Role, guess, layout
from beholder.core.workflows.analysis import runs
from beholder.core.workflows.analysis.runs import Run
from beholder.core.workflows.collections import collections
from beholder.core.workflows.collections.collections import Collection
from beholder.core.workflows.profiles import profiles
from beholder.core.workflows.profiles.profiles import Profile
from beholder.core.workflows.search.context import Context
from beholder.pages.controls import pickers
from beholder.pages.controls.actions import Action
from beholder.pages.controls.errors import errors_here
from beholder.pages.controls.uploads import read_upload, table_uploader
from beholder.pages.frame import place
from beholder.pages.server.served import home

PREVIEW = 5
MOST_COLUMNS = 24


def new_run() -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        st.header("Find where a model fails", anchor=False, width="stretch")
        collection = place.collection_picker()
    table_tab, profile_tab = st.tabs(["A model's results", "A profile"])
    with table_tab, errors_here():
        _from_table(collection)
    with profile_tab:
        st.write("Each mark is set against a model that was fitted without it.")
        _from_profile(collection)


def profile_picker(purpose: str) -> Profile | None:
    every = {
        id: f"{name} ({user})"
        for user in profiles.user_names(home())
        for id, name in profiles.taught_names(home(), user).items()
    }
    chosen = pickers.pick(
        f"The profile {purpose}",
        every,
        f"profile {purpose}",
        next(iter(every), None),
        placeholder="Mark some images on the Search page first",
        width=480,
    )
    return profiles.by_id(home(), chosen, None) if chosen else None


def _from_profile(collection: Collection) -> None:
    if profile := profile_picker("to analyse"):
        analyse = Action("analyse profile", (collection.id, profile.id))
        context = partial(Context.of_profile, home(), collection.name, profile.name, profile.user)
        analyse.button(
            "Analyse this profile",
            lambda: runs.from_profile(context(analyse.report)),
            _open,
            type="primary",
        )


def _from_table(collection: Collection) -> None:
    upload = table_uploader("A table of images, predictions and true labels, or of pairs")
    if upload is None:
        return
    table, named = read_upload(upload, layout)
    if named is None:
        st.info("The file has no header that names its columns. Check what each one holds.")
    start, row = named or guess(table), st.container(horizontal=True)
    titles = [f"{at} {heading}".strip() for at, heading in enumerate(table.headings, 1)]
    roles = list(start)
    with row:
        for at, role in enumerate(start[:MOST_COLUMNS]):
            roles[at] = pickers.pick_fixed(
                f"Column {at + 1}",
                Role,
                index=list(Role).index(role),
                key=f"{upload.file_id} {at}",
                width=170,
            )
    first = [cells[: len(titles)] for _, cells in table.lines[:PREVIEW]]
    st.dataframe(pd.DataFrame(first, columns=titles), hide_index=True)
    with st.container(horizontal=True, vertical_alignment="bottom"):
        name = st.text_input("Name", Path(upload.name).stem, width=320)
        tags, truth = collections.tags(collection), None
        if not {Role.LABEL, Role.CORRECT, Role.NUMBER} & set(roles):
            options = {"": "What fits"} | {tag: tag for tag in (*tags.classes, *tags.flags)}
            truth = pickers.pick("True labels", options, "truth", "", collection.id, width=260)
        Action("analyse table", (collection.id, upload.file_id)).button(
            "Analyse",
            lambda: runs.from_table(collection, name, table, roles, truth or None),
            _open,
            type="primary",
        )


def _open(run: Run) -> None:
    pickers.choose("run", run.id)

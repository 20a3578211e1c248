"""Add and refresh images."""

from functools import partial
from pathlib import Path

import streamlit as st

from beholder.core.encoders.models import Model
from beholder.core.errors import BeholderError
from beholder.core.images.folders import SUFFIXES
from beholder.core.workflows.collections import collections, defining, jobs
from beholder.core.workflows.collections.collections import Sample
from beholder.pages.collection.card import collection_card
from beholder.pages.controls import pickers
from beholder.pages.controls.actions import Action
from beholder.pages.frame import entry, place
from beholder.pages.server.served import home

SAMPLES = {
    Sample.FACES: ("Cartoon faces", "240 faces in eight moods, drawn on the spot. No download."),
    Sample.PETS: (
        "Oxford pets",
        "1,000 real cats and dogs from the Oxford-IIIT Pet data set. Downloads 775 MB.",
    ),
}
MODELS = {model.spec.title: model for model in Model.built_in()}


def model_choice(add: Action) -> list[Model]:
    titles = pickers.pick_many("Models", list(MODELS), add.key, [Model.CLIP.spec.title])
    return [MODELS[title] for title in titles]


def from_folder() -> None:
    def define() -> None:
        if not folder.strip():
            raise BeholderError("Type the folder's path first.")
        path = Path(folder.strip().strip("\"'"))
        jobs.start(defining.define(home(), name.strip() or path.name, path, models, subset))

    with Action("add folder").form() as add:
        folder = st.text_input(
            "Folder",
            key=f"{add.key} folder",
            placeholder="~/Pictures/dogs",
            help="It is only read.",
        )
        name = st.text_input("Name", key=f"{add.key} name", placeholder="The folder's name")
        with st.expander("Options"):
            subset = st.number_input(
                "A random subset of",
                1,
                value=None,
                key=f"{add.key} subset",
                placeholder="All images",
            )
            models = model_choice(add)
        add.button("Add folder", define, type="primary")


def from_upload() -> None:
    def define() -> None:
        uploads = [(file.name, file) for file in files]
        jobs.start(defining.upload(home(), name.strip() or "Uploads", uploads, models))

    with Action("add uploads").form() as add:
        files = st.file_uploader(
            "Images or a zip",
            [*SUFFIXES, ".zip"],
            accept_multiple_files=True,
            key=f"{add.key} files",
        )
        name = st.text_input("Name", key=f"{add.key} name", placeholder="Uploads")
        with st.expander("Options"):
            models = model_choice(add)
        add.button("Add uploads", define, type="primary")


def samples() -> None:
    def define(sample: Sample) -> None:
        jobs.start(defining.define_sample(home(), sample))

    for sample, (title, about) in SAMPLES.items():
        with st.container(border=True):
            st.markdown(f"**{title}**  \n{about}")
            Action("add sample", sample).button(
                f"Try the {title.split()[-1]}",
                partial(define, sample),
                disabled=any(each.sample is sample for each in there),
            )


entry.admit(owner_only=True)
place.known_user()
there = collections.every(home())
if there:
    for collection in reversed(there):
        collection_card(collection)
    st.header("Add images", anchor=False)
else:
    st.title("Teach image search what you mean", anchor=False)
    st.write(
        "Start with your own images, or with a sample. "
        "The first ones also download the CLIP model (600 MB)."
    )
own, ready_made = st.columns([3, 2], gap="large")
with ready_made:
    samples()
with own:
    folder_tab, upload_tab = st.tabs(
        ["A folder on this machine", "Upload"], key="source", on_change="rerun"
    )
    with upload_tab:
        from_upload()
    with folder_tab:
        from_folder()

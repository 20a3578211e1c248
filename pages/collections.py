"""Add and refresh images."""

from pathlib import Path

import streamlit as st

from core.embedding.models import Model
from core.errors import BeholderError
from core.images.folders import SUFFIXES
from core.workflows import collections, jobs
from core.workflows.collections import Collection, Sample
from pages.collection.card import collection_card
from pages.controls.errors import errors_here
from pages.frame import entry, place

SAMPLES = {
    Sample.FACES: ("Cartoon faces", "240 faces in eight moods, drawn on the spot. No download."),
    Sample.PETS: (
        "Oxford pets",
        "1,000 real cats and dogs from the Oxford-IIIT Pet data set. Downloads 775 MB.",
    ),
}


def start(collection: Collection) -> None:
    jobs.start(collection)
    st.rerun()


def model_choice(key: str) -> list[Model]:
    return st.multiselect(
        "Models", list(Model), [Model.CLIP], lambda m: m.spec.title, f"{key} models"
    )


def from_folder() -> None:
    with st.form("folder", border=False):
        folder = st.text_input("Folder", placeholder="~/Pictures/dogs", help="It is only read.")
        name = st.text_input("Name", placeholder="The folder's name")
        with st.expander("Options"):
            subset = st.number_input("A random subset of", 1, value=None, placeholder="All images")
            models = model_choice("folder")
        if st.form_submit_button("Add folder", type="primary"):
            if not folder.strip():
                raise BeholderError("Type the folder's path first.")
            path = Path(folder.strip().strip("\"'"))
            start(collections.define(name.strip() or path.name, path, models, subset))


def from_upload() -> None:
    with st.form("upload", border=False, clear_on_submit=True):
        files = st.file_uploader("Images or a zip", [*SUFFIXES, ".zip"], accept_multiple_files=True)
        name = st.text_input("Name", placeholder="Uploads", key="upload name")
        with st.expander("Options"):
            models = model_choice("upload")
        if st.form_submit_button("Add uploads", type="primary"):
            start(
                collections.upload(name.strip() or "Uploads", [(f.name, f) for f in files], models)
            )


def samples() -> None:
    for sample, (title, about) in SAMPLES.items():
        with st.container(border=True):
            st.markdown(f"**{title}**  \n{about}")
            if st.button(
                f"Try the {title.split()[-1]}", disabled=any(c.sample is sample for c in there)
            ):
                start(collections.define_sample(sample))


entry.admit(owner_only=True)
place.known_user()
there = collections.every()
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
    folder_tab, upload_tab = st.tabs(["A folder on this machine", "Upload"])
    with upload_tab, errors_here():
        from_upload()
    with folder_tab, errors_here():
        from_folder()

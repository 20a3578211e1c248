"""Plan how many marks a study needs, with a simulated user and known labels."""

from functools import partial

import streamlit as st

from beholder.core.learning.mode import Mode
from beholder.core.learning.simulation import ROUND, Protocol
from beholder.core.learning.stage import Stage
from beholder.core.workflows.collections import collections
from beholder.core.workflows.collections.collections import Collection
from beholder.core.workflows.search import simulations
from beholder.pages.controls import charts, pickers
from beholder.pages.controls.actions import Action
from beholder.pages.controls.errors import errors_here
from beholder.pages.controls.text import plain
from beholder.pages.controls.uploads import read_upload, table_uploader
from beholder.pages.frame import entry, place
from beholder.pages.server.served import home


def known_labels(collection: Collection) -> simulations.Truth:
    tags = sorted(collections.tags(collection).counts)
    label = "Concepts, from the collection's tags"
    chosen = pickers.pick_many(label, tags, f"tags of {collection.id}", tags[:3], disabled=not tags)
    table = table_uploader("Or a table of relevant images, with the columns concept and file")
    if table is None:
        known = (tag for tag in chosen if tag in tags)
        return {tag.replace("_", " "): collections.some_images(collection, tag) for tag in known}
    with errors_here():
        truth, notice = read_upload(
            table, partial(simulations.truth_from_table, home(), collection.name)
        )
        if notice:
            st.caption(plain(notice))
        return truth
    return {}


def play(stage: Stage) -> simulations.Simulated:
    own_mode = mode if mode in stage.modes else Mode.FIND
    protocol = Protocol(own_mode, tuple(range(0, most + 1, ROUND)), noise)
    return simulations.simulate(
        home(), collection.name, truth, stage, protocol, report=simulate.report
    )


entry.admit(owner_only=True)
place.known_user()
settings, results = st.columns([2, 3], gap="large")
with settings:
    st.header("How many marks does it take?", anchor=False)
    collection = place.collection_picker()
    truth = known_labels(collection)
    titles = {stage.title: stage for stage in Stage}
    usual = [stage.title for stage in (Stage.BASELINE, Stage.LINEAR, Stage.PERSONAL)]
    picked = pickers.pick_many("Stages", list(titles), "stages", usual)
    stages = [stage for title, stage in titles.items() if title in picked]
    with st.container(horizontal=True, gap="medium"):
        mode = st.radio("Stage 7's mode", [Mode.TEACH, Mode.FIND], format_func=str.capitalize)
        most = st.slider("Marks", 20, 300, 100, ROUND)
        noise = st.slider("Wrong marks", 0, 30, 0, format="%d%%") / 100
    labels = hash(tuple((concept, frozenset(images)) for concept, images in truth.items()))
    simulate = Action("simulate", (collection.id, labels, stages, mode, most, noise))
    played = simulate.result(
        "Simulate",
        lambda: {stage: play(stage) for stage in stages},
        type="primary",
        disabled=not (truth and stages),
    )
with results:
    if played:
        charts.learning_curves({stage: each.curve for stage, each in played.items()})
        notices = dict.fromkeys(notice for each in played.values() for notice in each.notices)
        st.caption(plain(" ".join(["Means over the concepts and three splits.", *notices])))
    else:
        st.info(
            "A simulated user marks ten images a round from labels that you already have. "
            "The curve shows how well each stage then ranks images that were never shown."
        )

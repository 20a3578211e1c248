"""Plan how many marks a study needs, with a simulated user and known labels."""

import streamlit as st

from core.ranking.mode import Mode
from core.ranking.simulation import ROUND, Protocol
from core.steering.stage import Stage
from core.workflows import collections, simulations
from core.workflows.collections import Collection
from pages.controls import charts, waiting
from pages.controls.text import plain
from pages.controls.uploads import on_disk, table_uploader
from pages.frame import entry, place


def known_labels(collection: Collection) -> simulations.Truth:
    tags = sorted(collections.tags(collection).counts)
    chosen = st.multiselect(
        "Concepts, from the collection's tags", tags, tags[:3], disabled=not tags
    )
    table = table_uploader("Or a table of relevant images, with the columns concept and file")
    if table is None:
        return {tag.replace("_", " "): collections.some_images(collection, tag) for tag in chosen}
    with on_disk(table) as path:
        truth, left_out = simulations.truth_from_table(collection.name, path)
    if left_out:
        st.caption(left_out)
    return truth


entry.admit(owner_only=True)
place.known_user()
settings, results = st.columns([2, 3], gap="large")
with settings:
    st.header("How many marks does it take?", anchor=False)
    collection = place.collection_picker()
    truth = known_labels(collection)
    stages = st.multiselect(
        "Stages", list(Stage), [Stage.BASELINE, Stage.LINEAR, Stage.PERSONAL], lambda s: s.title
    )
    with st.container(horizontal=True, gap="medium"):
        mode = st.radio("Stage 7's mode", [Mode.TEACH, Mode.FIND], format_func=str.capitalize)
        most = st.slider("Marks", 20, 300, 100, ROUND)
        noise = st.slider("Wrong marks", 0, 30, 0, format="%d%%") / 100
    if st.button("Simulate", type="primary", disabled=not (truth and stages)):
        with results, waiting.progress() as report:
            st.session_state.simulated = {
                stage: simulations.simulate(
                    collection.name,
                    truth,
                    stage,
                    Protocol(
                        mode if stage is Stage.PERSONAL else Mode.FIND,
                        tuple(range(0, most + 1, ROUND)),
                        noise,
                    ),
                    report=report,
                )
                for stage in sorted(stages)
            }
with results:
    if played := st.session_state.get("simulated"):
        charts.learning_curves({stage: each.curve for stage, each in played.items()})
        notices = dict.fromkeys(notice for each in played.values() for notice in each.notices)
        st.caption(plain(" ".join(["Means over the concepts and three splits.", *notices])))
    else:
        st.info(
            "A simulated user marks ten images a round from labels that you already have. "
            "The curve shows how well each stage then ranks images that were never shown."
        )

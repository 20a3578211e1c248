"""Design a study, invite people, follow it and analyse it."""

import streamlit as st

from beholder.core.workflows.collections import collections
from beholder.core.workflows.studies import lifecycle
from beholder.core.workflows.studies.lifecycle import State
from beholder.pages.controls import pickers
from beholder.pages.frame import entry, place
from beholder.pages.server.served import home
from beholder.pages.study import analysis, designing, following

NEW = 0
TABS = {
    "Participants": following.participants_tab,
    "Results": analysis.results_tab,
    "Agreement": analysis.agreement_tab,
    "Whose concept is it?": analysis.ownership_tab,
    "Design": designing.frozen_design,
}

entry.admit(owner_only=True)
place.known_user()
ready = [each.name for each in collections.every(home()) if each.images]
studies = {each.id: each for each in reversed(lifecycle.every(home()))}
if not ready and not studies:
    st.page_link(
        "pages/collections.py",
        label="A study needs images. Add some first.",
        icon=":material/photo_library:",
    )
    st.stop()

titles = {id: f"{each.design.name} ({each.state})" for id, each in studies.items()}
titles[NEW] = "New study"
pickers.follow_url("study", pickers.number)
with st.container(horizontal=True, vertical_alignment="center"):
    chosen = pickers.pick(
        "Study", titles, "study", next(iter(titles)), label_visibility="collapsed"
    )
    if chosen is None:
        st.stop()
    if study := studies.get(chosen):
        following.study_actions(study)
    pickers.publish("study", study and study.id)

if study is None or study.state is State.DRAFT:
    designing.editor(study, ready)
else:
    for tab, show in zip(
        st.tabs(list(TABS), key="part", on_change="rerun", bind="query-params"),
        TABS.values(),
        strict=True,
    ):
        if tab.open:
            with tab:
                show(study)

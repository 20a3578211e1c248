"""Design a study, invite people, follow it and analyse it."""

import streamlit as st

from core.workflows import collections
from core.workflows.studies import lifecycle
from core.workflows.studies.lifecycle import State
from pages.frame import entry, place
from pages.study import analysis, designing, following

TABS = {
    "Participants": following.participants_tab,
    "Results": analysis.results_tab,
    "Agreement": analysis.agreement_tab,
    "Whose concept is it?": analysis.ownership_tab,
    "Design": designing.frozen_design,
}

entry.admit(owner_only=True)
place.known_user()
ready = [each.name for each in collections.every() if each.images]
studies = {each.id: each for each in reversed(lifecycle.every())}
if not ready and not studies:
    st.page_link(
        "pages/collections.py",
        label="A study needs images. Add some first.",
        icon=":material/photo_library:",
    )
    st.stop()

options = [*studies, 0]
titles = {key: f"{each.design.name} ({each.state})" for key, each in studies.items()} | {
    0: "New study"
}
if (opened := st.session_state.pop("open study", None)) in studies:
    st.session_state.study = opened
with st.container(horizontal=True, vertical_alignment="center"):
    study = studies.get(
        st.selectbox(
            "Study",
            options,
            format_func=titles.__getitem__,
            key="study",
            label_visibility="collapsed",
        )
    )
    if study:
        following.actions(study)

if study is None or study.state is State.DRAFT:
    designing.editor(study, ready)
else:
    for tab, show in zip(
        st.tabs(list(TABS), key="study tab", on_change="rerun"), TABS.values(), strict=True
    ):
        if tab.open:
            with tab:
                show(study)

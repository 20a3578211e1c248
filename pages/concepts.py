"""See what a profile has learned, change it, and label the whole collection."""

import streamlit as st

from beholder.core.workflows.profiles import profiles
from beholder.core.workflows.search.context import Context
from beholder.pages.concept import meaning
from beholder.pages.concept.attributes import profile_attributes
from beholder.pages.concept.labels import labels
from beholder.pages.concept.managing import profile_actions
from beholder.pages.concept.marks import marks
from beholder.pages.concept.review import review
from beholder.pages.controls import pickers, waiting
from beholder.pages.frame import place
from beholder.pages.server.served import home

TABS = {
    "Marks": marks,
    "Attributes": profile_attributes,
    "In words": meaning.in_words,
    "Doubtful marks": review,
    "Over time": meaning.over_time,
    "Label everything": labels,
}

user = place.require_user()
concepts = profiles.taught_names(home(), user)
if not concepts:
    with st.container(horizontal=True):
        st.header("No concepts yet", anchor=False, width="stretch")
        place.user_picker()
    st.page_link(
        "pages/search.py", label="Search, and mark a few results", icon=":material/search:"
    )
    st.stop()


def concept_id(name: str) -> int | None:
    found = profiles.find(home(), user, name)
    return found.id if found and found.id in concepts else None


pickers.follow_url("of", concept_id)
if (searched := st.session_state.get("concept")) != st.session_state.get("concept opened"):
    st.session_state["concept opened"] = searched
    pickers.choose("of", concept_id(searched or "") or pickers.chosen("of"))
with st.container(horizontal=True, vertical_alignment="center"):
    picked = pickers.pick(
        "Concept", concepts, "of", max(concepts), user, label_visibility="collapsed"
    )
    if profile := profiles.by_id(home(), picked or 0, None):
        pickers.publish("of", profile.name)
        profile_actions(profile, concepts)
    collection = place.collection_picker()
    place.user_picker()
if profile is None:
    st.stop()

tabs = st.tabs(list(TABS), key="tab", on_change="rerun", bind="query-params")
for tab, show in zip(tabs, TABS.values(), strict=True):
    if tab.open:
        with tab, waiting.progress() as report:
            show(Context.of_profile(home(), collection.name, profile.name, user, report))

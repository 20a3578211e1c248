"""See what a profile has learned, change it, and label the whole collection."""

import streamlit as st

from core.workflows import profiles
from core.workflows.search import Context
from pages.concept import meaning
from pages.concept.attributes import profile_attributes
from pages.concept.labels import labels
from pages.concept.managing import profile_actions
from pages.concept.marks import marks
from pages.concept.review import review
from pages.controls import waiting
from pages.frame import place

TABS = {
    "Marks": marks,
    "Attributes": profile_attributes,
    "In words": meaning.in_words,
    "Doubtful marks": review,
    "Over time": meaning.over_time,
    "Label everything": labels,
}

user = place.require_user()
concepts = list(profiles.taught(user))
if not concepts:
    with st.container(horizontal=True):
        st.header("No concepts yet", anchor=False, width="stretch")
        place.user_picker()
    st.page_link(
        "pages/search.py", label="Search, and mark a few results", icon=":material/search:"
    )
    st.stop()

searched = profiles.find(user, st.session_state.get("concept", st.query_params.get("of", "")))
with st.container(horizontal=True, vertical_alignment="center"):
    at = concepts.index(searched.name) if searched and searched.name in concepts else 0
    key = f"concept of {user} {concepts}"
    concept = st.selectbox("Concept", concepts, at, key=key, label_visibility="collapsed")
    place.publish("of", concept)
    profile_actions(profiles.require(user, concept), [name for name in concepts if name != concept])
    collection = place.collection_picker()
    place.user_picker()

tabs = st.tabs(list(TABS), key="tab", on_change="rerun", bind="query-params")
for tab, show in zip(tabs, TABS.values(), strict=True):
    if tab.open:
        with tab, waiting.progress() as report:
            show(Context.of_profile(collection.name, concept, user, report))

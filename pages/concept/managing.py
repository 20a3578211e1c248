"""Searching, renaming, merging and deleting a concept."""

import streamlit as st

from core.names import counted
from core.workflows import profiles
from core.workflows.profiles import Profile
from pages.frame import place


def profile_actions(profile: Profile, others: list[str]) -> None:
    if st.button("Search", icon=":material/search:", type="primary"):
        place.go_to(profile.name, profile.query)
        st.switch_page("pages/search.py")
    with st.popover("Rename", key=f"rename {profile.name}"), st.form("rename", border=False):
        name = st.text_input("New name", profile.name, help="The old name will still find it.")
        if st.form_submit_button("Rename", type="primary"):
            profiles.rename(profile, name)
            _reopen(name)
    with st.popover("Merge", disabled=not others, key=f"merge {profile.id}"):
        target = st.selectbox("Merge into", others)
        st.caption(
            "Its marks and attributes join that concept's, for good. "
            "Where they differ, the later stands. Its audits' marks become ordinary ones."
        )
        if st.button("Merge these concepts", type="primary") and target:
            profiles.merge(profile, profiles.require(profile.user, target))
            _reopen(target)
    with st.popover("Delete", key=f"delete {profile.id}"):
        marks = counted(len(profile.marks), "mark")
        st.write(
            f"This erases its {marks}, its attributes and its rankings in all sessions, for good."
        )
        if st.button("Delete this concept", type="primary"):
            profiles.delete(profile)
            _reopen("")


def _reopen(concept: str) -> None:
    place.forget()
    st.session_state.concept = " ".join(concept.split())
    st.rerun()

"""See what a profile holds, and change it."""

import time

import streamlit as st

from core.judgment import Judgment
from core.names import counted
from core.workflows import profiles, rounds
from core.workflows.profiles import Profile
from pages.widgets import grid, place
from pages.widgets.attributes import attribute_editor
from pages.widgets.text import plain

PAGE = 48


def manage(profile: Profile, others: list[str]) -> None:
    if st.button("Search", icon=":material/search:", type="primary"):
        place.go_to(profile.name, profile.query)
        st.switch_page("pages/search.py")
    with st.popover("Rename", key=f"rename {profile.name}"), st.form("rename", border=False):
        name = st.text_input("New name", profile.name, help="The old name will still find it.")
        if st.form_submit_button("Rename", type="primary"):
            profiles.rename(profile, name)
            reopen(name)
    with st.popover("Merge", disabled=not others, key=f"merge {profile.id}"):
        target = st.selectbox("Merge into", others)
        st.caption(
            "Its marks and attributes join that concept's, for good. "
            "Where they differ, the later stands."
        )
        if st.button("Merge these concepts", type="primary") and target:
            profiles.merge(profile, profiles.require(profile.user, target))
            reopen(target)
    with st.popover("Delete", key=f"delete {profile.id}"):
        marks = counted(len(profile.marks), "mark")
        st.write(
            f"This erases its {marks}, its attributes and its rankings in all sessions, for good."
        )
        if st.button("Delete this concept", type="primary"):
            profiles.delete(profile)
            reopen("")


def reopen(concept: str) -> None:
    place.forget()
    st.session_state.concept = " ".join(concept.split())
    st.rerun()


@st.fragment
def marks(user: str, concept: str) -> None:
    profile = profiles.require(user, concept)
    with st.container(horizontal=True, vertical_alignment="center"):
        kind = st.segmented_control(
            "Marks",
            list(Judgment),
            default=Judgment.RELEVANT,
            format_func=str.capitalize,
            label_visibility="collapsed",
        )
        # Kept as it was when chosen, so that an image stays in place when its mark is changed.
        if st.session_state.get("listed", [None])[0] != (profile.id, kind):
            images = [
                image for image, mark in reversed(profile.marks.items()) if kind in (None, mark)
            ]
            st.session_state.listed = ((profile.id, kind), images, time.time())
        _, images, listed_at = st.session_state.listed
        pages = -(-len(images) // PAGE)
        page = st.pagination(pages, key=f"page {profile.id} {kind}") if pages > 1 else 1
    grid.show(
        "marks",
        (profile.id, kind, page, listed_at),
        [grid.Section(images[(page - 1) * PAGE : page * PAGE])],
        profile.marks,
        grid.Target(profile.uid),
        summary=" · ".join(f"{profile.counts[each]:,} {each}" for each in Judgment),
    )
    if not images:
        st.caption("No marks of this kind.")


user = place.require_user()
concepts = list(profiles.taught(user))
searched = profiles.find(user, st.session_state.get("concept", ""))
with st.container(horizontal=True, vertical_alignment="center"):
    if concepts:
        at = concepts.index(searched.name) if searched and searched.name in concepts else 0
        profile = profiles.require(
            user, st.selectbox("Concept", concepts, at, label_visibility="collapsed")
        )
        manage(profile, [name for name in concepts if name != profile.name])
    else:
        st.header("No concepts yet", width="stretch")
    place.user_picker()
if not concepts:
    st.page_link(
        "pages/search.py",
        label="Search for something and mark a few results",
        icon=":material/search:",
    )
    st.stop()

marks_tab, attributes_tab = st.tabs(["Marks", "Attributes"], key="about", on_change="rerun")
st.session_state.pop("listed", None)
if marks_tab.open:
    with marks_tab:
        marks(user, profile.name)
if attributes_tab.open:
    with attributes_tab:
        st.caption(
            "Those of your last search, with your changes. Your changes hold for every search."
        )
        attribute_editor(user, profile.name, rounds.last_attributes(profile))
        if removed := [edit.text for edit in profile.edits if not edit.weight]:
            st.caption(
                plain(f"Removed: {'; '.join(removed)}. Add a phrase again to bring it back.")
            )

"""Searching, renaming, merging and deleting a concept."""

import streamlit as st

from beholder.core.errors import BeholderError
from beholder.core.names import counted
from beholder.core.workflows.profiles import profiles
from beholder.core.workflows.profiles.profiles import Profile
from beholder.pages.controls import actions, pickers
from beholder.pages.controls.actions import Action
from beholder.pages.controls.text import plain
from beholder.pages.searching import position
from beholder.pages.server.served import home


def profile_actions(profile: Profile, concepts: dict[int, str]) -> None:
    def search() -> None:
        position.go_to(profile.name, profile.query)
        st.switch_page("pages/search.py")

    actions.view_button("concept", "Search", search, icon=":material/search:", type="primary")
    with (
        Action("rename concept", profile.id, profile.name).popover("Rename") as rename,
        rename.form(),
    ):
        tip = "The old name will still find it."
        name = st.text_input("New name", profile.name, key=rename.key, help=tip)
        rename.button("Rename", lambda: profiles.rename(profile, name), type="primary")
    _merge(profile, {id: name for id, name in concepts.items() if id != profile.id})
    with Action("delete concept", profile.id, len(profile.marks)).popover("Delete") as delete:
        st.write(
            f'This erases "{plain(profile.name)}" for good: its '
            f"{counted(len(profile.marks), 'mark')}, its attributes and all its rankings."
        )
        delete.button(
            "Delete this concept", lambda: profiles.delete(profile), _open, type="primary"
        )


def _merge(profile: Profile, others: dict[int, str]) -> None:
    def join() -> int:
        if (other := profiles.by_id(home(), target or 0, None)) is None:
            raise BeholderError("Choose the concept to merge into.")
        profiles.merge(profile, other)
        return other.id

    with Action("merge concepts", profile.id).popover("Merge", disabled=not others) as merge:
        target = pickers.pick(
            "Merge into", others, f"merge {profile.id}", max(others, default=None)
        )
        st.caption(
            f'The marks and attributes of "{plain(profile.name)}" join that concept, for good. '
            "Where they differ, the later stands. Its audits' marks become ordinary ones."
        )
        merge.button("Merge these concepts", join, _open, type="primary", disabled=not target)


def _open(profile_id: int | None) -> None:
    """Leaves a concept that is gone, on this page and on Search."""
    position.forget()
    st.session_state.concept = ""
    pickers.choose("of", profile_id)

"""Adding, removing and reweighting a concept's attributes."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import streamlit as st

from beholder.core.attributes.attribute import Attribute, Source
from beholder.core.workflows.profiles import profiles
from beholder.core.workflows.profiles.profiles import Profile
from beholder.core.workflows.search import suggestions
from beholder.core.workflows.search.context import Context
from beholder.core.workflows.search.ranking import attributes_in_force
from beholder.pages.controls.actions import Action
from beholder.pages.controls.text import plain
from beholder.pages.server.served import home

SOURCES = {Source.LLM: "From the LLM.", Source.OFFLINE: "Offline.", Source.USER: "Yours."}


def profile_attributes(context: Context) -> None:
    profile = context.own_profile
    st.caption("The latest suggestions, with your changes. Your changes hold for every search.")
    attribute_editor(profile, attributes_in_force(context, suggestions.last_answer(context)))
    if removed := [edit.text for edit in profile.edits if not edit.weight]:
        st.caption(plain(f"Removed: {'; '.join(removed)}. Add a phrase again to bring it back."))


def attribute_editor(profile: Profile, attributes: Sequence[Attribute]) -> None:
    """Each change goes into the profile at once."""
    for column, positive in zip(st.columns(2, gap="large"), (True, False), strict=True):
        with column:
            st.markdown(f"**{'Towards' if positive else 'Away from'}**")
            for each in attributes:
                if each.positive == positive:
                    _row(profile, each)
            _new_phrase(profile, positive)


def _row(profile: Profile, attribute: Attribute) -> None:
    def reweight(weight: float) -> None:
        profiles.edit_attribute(
            home(), profile.user, profile.name, replace(attribute, weight=weight)
        )

    subject = (profile.id, attribute.text)
    with st.container(horizontal=True, vertical_alignment="center"):
        st.slider(
            plain(attribute.text),
            0.05,
            1.0,
            step=0.01,
            help=f"{SOURCES[attribute.source]} {plain(attribute.rationale)}",
            **Action("reweight attribute", subject).on_change(
                max(float(attribute.weight), 0.05), reweight
            ),
        )
        Action("remove attribute", subject).button("Remove", partial(reweight, 0), type="tertiary")


def _new_phrase(profile: Profile, positive: bool) -> None:
    label = f"Add a phrase to pull {'towards' if positive else 'away from'}"
    with (
        Action("add attribute", (profile.id, positive)).form() as add,
        st.container(horizontal=True, vertical_alignment="center"),
    ):
        text = st.text_input(label, key=add.key, placeholder=label, label_visibility="collapsed")
        phrase = Attribute(text, positive)
        add.button(
            "Add", partial(profiles.edit_attribute, home(), profile.user, profile.name, phrase)
        )

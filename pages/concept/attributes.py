"""Adding, removing and reweighting a concept's attributes."""

from collections.abc import Sequence
from dataclasses import replace

import streamlit as st

from core import limits
from core.attributes.attribute import Attribute, Source
from core.workflows import profiles, suggestions
from core.workflows.ranking import attributes_in_force
from core.workflows.search import Context
from pages.controls.text import plain

SOURCES = {Source.LLM: "From the LLM.", Source.OFFLINE: "Offline.", Source.USER: "Yours."}


def profile_attributes(context: Context) -> None:
    profile = context.own_profile
    st.caption("Those of your last search, with your changes. Your changes hold for every search.")
    attribute_editor(
        profile.user, profile.name, attributes_in_force(context, suggestions.last_answer(context))
    )
    if removed := [edit.text for edit in profile.edits if not edit.weight]:
        st.caption(plain(f"Removed: {'; '.join(removed)}. Add a phrase again to bring it back."))


def attribute_editor(user: str, concept: str, attributes: Sequence[Attribute]) -> None:
    """Each change goes into the profile at once."""

    def reweight(attribute: Attribute, key: str | None) -> None:
        weight = st.session_state[key] if key else 0
        profiles.edit_attribute(user, concept, replace(attribute, weight=weight))

    def add(positive: bool, key: str) -> None:
        if text := st.session_state[key].strip():
            profiles.edit_attribute(user, concept, Attribute(text, positive))
        st.session_state[key] = ""

    for column, positive in zip(st.columns(2, gap="large"), (True, False), strict=True):
        column.markdown(f"**{'Towards' if positive else 'Away from'}**")
        for each in (each for each in attributes if each.positive == positive):
            row = column.container(horizontal=True, vertical_alignment="center")
            key = f"weight {user} {concept} {each.text} {each.weight}"
            row.slider(
                plain(each.text),
                0.05,
                1.0,
                max(float(each.weight), 0.05),
                0.01,
                key=key,
                help=f"{SOURCES[each.source]} {plain(each.rationale)}",
                on_change=reweight,
                args=(each, key),
            )
            row.button(
                "Remove",
                key=f"remove {each.text}",
                type="tertiary",
                on_click=reweight,
                args=(each, None),
            )
        label = f"Add a phrase to pull {'towards' if positive else 'away from'}"
        column.text_input(
            label,
            key=label,
            placeholder=label,
            label_visibility="collapsed",
            max_chars=limits.PHRASE_CHARACTERS,
            on_change=add,
            args=(positive, label),
        )

"""What a concept means to its user, and how that changed."""

from functools import partial

import streamlit as st

from beholder.core import names
from beholder.core.attributes.attribute import Attribute
from beholder.core.workflows.profiles import descriptions, history, profiles
from beholder.core.workflows.search.context import Context
from beholder.pages.controls import pickers
from beholder.pages.controls.actions import Action
from beholder.pages.controls.text import plain
from beholder.pages.grid import grid
from beholder.pages.server.served import home

PHRASES = 6
FEATURES = 3
IMAGES = 10
NO_MARKS = "Mark some images on the Search page first."


def in_words(context: Context) -> None:
    profile, words = context.own_profile, descriptions.in_words(context, PHRASES)
    if not profile.fitted:
        st.info(NO_MARKS)
        return
    st.caption("From your marks alone, not the query. Click a phrase to make it an attribute.")
    chosen = {(names.key(edit.text), edit.positive) for edit in profile.edits if edit.weight}
    for positive, phrases in ((True, words.towards), (False, words.away)):
        with st.container(horizontal=True, vertical_alignment="center"):
            st.markdown("**Towards**" if positive else "**Away from**", width=140)
            for phrase in phrases:
                is_chosen = (phrase, positive) in chosen
                attribute = Attribute(phrase, positive, 1, "Your marks lean this way.")
                Action("adopt phrase", (profile.id, phrase, positive)).button(
                    plain(phrase),
                    partial(profiles.edit_attribute, home(), profile.user, profile.name, attribute),
                    icon=":material/check:" if is_chosen else ":material/add:",
                    disabled=is_chosen,
                )
    features, sae = descriptions.features(context, FEATURES, IMAGES)
    sections = []
    for each in features:
        side = "towards" if each.correlation > 0 else "away from"
        note = f"{side}, r = {each.correlation:+.2f}\nlatent {each.number}"
        sections.append(grid.Section(each.images, each.name, note))
    grid.Grid(
        "features",
        profile.id,
        sections,
        collection_id=context.collection.id,
        summary="Features that go with your marks, and the images that have most of each",
    ).show()
    st.caption(plain(f"Each is named by its nearest phrase, which may not fit. SAE: {sae}."))


def over_time(context: Context) -> None:
    steps = {step.before: step for step in history.steps(context)}
    if not steps:
        st.info("This compares sessions, and none of this concept's marks is in one any more.")
        return
    titles = {key: f"{s.session} · {s.started:%Y-%m-%d %H:%M}" for key, s in steps.items()}
    name = f"step {context.own_profile.id}"
    if (
        chosen := pickers.pick("What changed in", titles, name, next(iter(steps)), width=420)
    ) is None:
        return
    step = steps[chosen]
    move = history.move(context, step, IMAGES)
    for title, before, after in (
        ("Towards", move.before.towards, move.after.towards),
        ("Away from", move.before.away, move.after.away),
    ):
        badges = [
            *(
                f":green-badge[new: {plain(p)}]" if p not in before else f":gray-badge[{plain(p)}]"
                for p in after
            ),
            *(f":red-badge[gone: {plain(phrase)}]" for phrase in before if phrase not in after),
        ]
        st.markdown(f"**{title}** {' '.join(badges)}")
    sections = [
        grid.Section(
            list(side),
            title,
            "places in the ranking",
            [f"{before:,} → {after:,}" for before, after in side.values()],
        )
        for title, side in (("Rose most", move.rose), ("Fell most", move.fell))
    ]
    grid.Grid("moved", step.after, sections, collection_id=context.collection.id).show()

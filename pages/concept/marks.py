"""A profile's marks, which can be changed where they stand."""

import streamlit as st

from beholder.core.judgment import Judgment
from beholder.core.workflows.profiles.profiles import Profile
from beholder.core.workflows.search.context import Context
from beholder.pages.concept.current import current
from beholder.pages.controls import actions
from beholder.pages.grid import grid

PAGE = 48


def marks(context: Context) -> None:
    profile = context.own_profile
    with st.container(horizontal=True, vertical_alignment="center"):
        kind = st.segmented_control(
            "Marks",
            list(Judgment),
            default=Judgment.RELEVANT,
            format_func=str.capitalize,
            label_visibility="collapsed",
        )
        images = [image for image, mark in reversed(profile.marks.items()) if kind in (None, mark)]
        pages = -(-len(images) // PAGE)
        page = st.pagination(pages, key=f"page {profile.id} {kind} {pages}") if pages > 1 else 1
    _grid(profile, images[(page - 1) * PAGE : page * PAGE], (profile.id, kind, page, context.point))
    if not images:
        st.caption("No marks of this kind.")


@actions.fragment
def _grid(listed: Profile, images: list[str], view: object) -> None:
    """Reruns alone, so an image stays in place when its mark is changed."""
    profile = current(listed)
    summary = " · ".join(f"{profile.counts[each]:,} {each}" for each in Judgment)
    grid.Grid(
        "marks",
        view,
        [grid.Section(images)],
        profile.marks,
        grid.Target(profile.uid),
        summary=summary,
    ).show()

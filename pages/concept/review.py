"""The queue of doubtful marks."""

import streamlit as st

from beholder.core.workflows.profiles import doubts
from beholder.core.workflows.profiles.profiles import Profile
from beholder.core.workflows.search.context import Context
from beholder.pages.concept.current import current
from beholder.pages.controls import actions
from beholder.pages.grid import grid

QUEUE = 16


def review(context: Context) -> None:
    likeliest = list(doubts.doubts(context).items())[:QUEUE]
    if queue := {image: doubt for image, doubt in likeliest if doubt >= doubts.WORTH_A_LOOK}:
        st.caption("Your other marks speak against these. One that you keep is not raised again.")
        _grid(context.own_profile, queue, context.point, context.collection.id)
    else:
        st.success("No mark looks like a slip. Look again after you have marked some more.")


@actions.fragment
def _grid(listed: Profile, queue: dict[str, float], point: int, collection_id: int) -> None:
    view = (listed.id, point)
    if grid.request("review", view):
        st.rerun()
    now = current(listed)
    settled = {
        image: "kept" if now.marks.get(image) is listed.marks[image] else "flipped"
        for image in queue
        if image in now.confirmed
    }
    labels = {image: f"{doubt:.0%} doubt" for image, doubt in queue.items()} | settled
    grid.Grid(
        "review",
        view,
        [grid.Section(list(queue), labels=list(labels.values()))],
        listed.marks,
        grid.Target(listed.uid, origin="review"),
        collection_id,
        summary=f"{len(settled)} of {len(queue)} reviewed",
        next_label="Look again",
    ).show()

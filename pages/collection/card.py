"""One collection: how its indexing is going, and what is in it."""

import streamlit as st

from beholder.core.names import counted
from beholder.core.progress import Job
from beholder.core.workflows.collections import collections, jobs
from beholder.core.workflows.collections.collections import Collection
from beholder.pages.controls import actions, pickers, waiting
from beholder.pages.controls.actions import Action
from beholder.pages.controls.text import plain
from beholder.pages.frame import entry
from beholder.pages.grid import grid
from beholder.pages.server.served import home

SHOWN = 16


def collection_card(collection: Collection) -> None:
    job = jobs.latest(collection)
    is_running = job is not None and job.running
    with st.container(border=True):
        with st.container(horizontal=True, vertical_alignment="center"):
            st.subheader(plain(collection.name), anchor=False, width="stretch")
            _actions(collection, is_running)
        about = [counted(collection.images, "image"), *(m.spec.title for m in collection.models)]
        if not collection.sample and not collection.is_uploaded:
            about.append(str(collection.folder))
        st.caption(plain(" · ".join(about)))
        if job and is_running:
            _progress(collection, job)
        elif job and job.error:
            st.error(plain(job.error))
        elif collection.pending:
            st.warning("Indexing has not finished. Refresh to go on.")
        elif job and job.outcome:
            skipped = f" and skipped {len(job.outcome.skipped):,}" if job.outcome.skipped else ""
            st.success(f"Added {counted(job.outcome.added, 'image')}{skipped}.")
            for notice in job.outcome.notices:
                st.warning(plain(notice))
        inside = st.expander("Look inside", key=f"inside {collection.id}", on_change="rerun")
        if inside.open:
            with inside:
                _contents(collection)


def _actions(collection: Collection, is_running: bool) -> None:
    def search() -> None:
        pickers.choose("collection", collection.id, collection.name)
        st.switch_page("pages/search.py")

    def remove() -> None:
        collections.remove(collection)
        jobs.cancel(collection)

    id = collection.id
    actions.view_button(
        f"in {id}", "Search", search, type="primary", disabled=not collection.images
    )
    if is_running:
        Action("stop indexing", id).button("Stop", lambda: jobs.cancel(collection))
    else:
        tip = "Takes in what was added, changed or moved."
        Action("refresh collection", id).button("Refresh", lambda: jobs.start(collection), help=tip)
    with Action("remove collection", id).popover("Remove") as removal:
        files = (
            "Its uploaded files are erased." if collection.is_uploaded else "No file is touched."
        )
        st.write(f'This removes "{plain(collection.name)}". {files} Marks and sessions stay.')
        removal.button("Remove this collection", remove, type="primary")


@st.fragment(run_every=0.5)
def _progress(collection: Collection, job: Job) -> None:
    is_current = entry.visitor() and collection in collections.every(home())
    if not job.running or job.cancelled or not is_current:
        st.rerun()
    share, text = waiting.bar(job.step, job.done, job.total)
    if (left := job.seconds_left) is not None:
        text += f" · about {left / 60:.0f} min left" if left > 90 else f" · {left:.0f} s left"
    st.progress(share, text)
    st.caption("This goes on if you close the page. What is done so far can be searched.")


def _contents(collection: Collection) -> None:
    tag = None
    if counts := collections.tags(collection).counts:
        options = {"": f"Any of {counted(len(counts), 'tag')}"}
        options |= {name: f"{name} ({counts[name]:,})" for name in sorted(counts)}
        tag = pickers.pick("Tag", options, f"tag in {collection.id}", "", width=320) or None
    section = grid.Section(collections.some_images(collection, tag, SHOWN))
    grid.Grid(f"contents {collection.id}", tag, [section], collection_id=collection.id).show()
    if skipped := collections.skipped(collection):
        st.caption(f"Skipped: {counted(len(skipped), 'file')}")
        st.dataframe([vars(each) for each in skipped], hide_index=True)

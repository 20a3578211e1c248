"""One collection: how its indexing is going, and what is in it."""

import streamlit as st

from core.names import counted
from core.workflows import collections, jobs
from core.workflows.collections import Collection
from pages.controls import waiting
from pages.controls.text import plain
from pages.grid import grid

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
        if collections.is_frozen(collection):
            about.append("frozen for a study, so a refresh takes in no files")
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
        inside = st.expander("Look inside", key=f"inside {collection.id}", on_change="rerun")
        if inside.open:
            with inside:
                _contents(collection, job)


def _actions(collection: Collection, is_running: bool) -> None:
    key = collection.id
    if st.button("Search", f"search {key}", type="primary", disabled=not collection.images):
        st.session_state.collection = collection.name
        st.switch_page("pages/search.py")
    if is_running:
        st.button("Stop", f"stop {key}", on_click=jobs.cancel, args=[collection])
    else:
        tip = "Takes in what was added, changed or moved."
        st.button("Refresh", f"refresh {key}", tip, on_click=jobs.start, args=[collection])
    with st.popover("Remove", key=f"remove {key}"):
        files = (
            "Its uploaded files are erased." if collection.is_uploaded else "No file is touched."
        )
        st.write(f"{files} Marks and sessions stay.")
        if st.button("Remove this collection", f"confirm {key}", type="primary"):
            jobs.cancel(collection)
            collections.remove(collection)
            st.rerun()


@st.fragment(run_every=0.5)
def _progress(collection: Collection, job: jobs.Job) -> None:
    if not job.running or job.cancelled or collections.named(collection.name) != collection:
        st.rerun()
    share, text = waiting.bar(job.step, job.done, job.total)
    if (left := job.seconds_left) is not None:
        text += f" · about {left / 60:.0f} min left" if left > 90 else f" · {left:.0f} s left"
    st.progress(share, text)
    st.caption("This goes on if you close the page. What is done so far can be searched.")


def _contents(collection: Collection, job: jobs.Job | None) -> None:
    tag = None
    if counts := collections.tags(collection).counts:
        tag = st.selectbox(
            "Tag",
            sorted(counts),
            None,
            lambda name: f"{name} ({counts[name]:,})",
            f"tag {collection.id}",
            placeholder=f"Any of {counted(len(counts), 'tag')}",
            width=320,
        )
    section = grid.Section(collections.some_images(collection, tag, SHOWN))
    grid.Grid(f"contents {collection.id}", tag, [section], collection_id=collection.id).show()
    if skipped := job.outcome.skipped if job and job.outcome else collections.skipped(collection):
        st.caption(f"Skipped: {counted(len(skipped), 'file')}")
        st.dataframe([vars(each) for each in skipped], hide_index=True)

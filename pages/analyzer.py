"""Find where a model, or a profile, fails."""

import streamlit as st

from beholder.core.names import counted
from beholder.core.workflows.analysis import analyzer, runs
from beholder.pages.analysis import answers, hierarchy, loading, querying, selecting, tagging
from beholder.pages.analysis.selecting import View
from beholder.pages.controls import pickers
from beholder.pages.controls.actions import Action
from beholder.pages.controls.text import plain
from beholder.pages.frame import entry, place
from beholder.pages.server.served import home

NEW = 0
TABS = {
    "Hierarchy": hierarchy.hierarchy_tab,
    "Questions": answers.questions_tab,
    "Tags": tagging.tags_tab,
    "SPARQL": querying.sparql_tab,
}

entry.admit(owner_only=True)
place.known_user()
stored = {run.id: run for run in runs.every(home())}
if not stored:
    loading.new_run()
    st.stop()

titles = {k: f"{r.name} · {r.collection} · {r.created:%Y-%m-%d}" for k, r in stored.items()}
titles[NEW] = "New run"
pickers.follow_url("run", pickers.number)
with (bar := st.container(horizontal=True, vertical_alignment="center")):
    chosen = pickers.pick("Run", titles, "run", next(iter(titles)), label_visibility="collapsed")
if chosen is None:
    st.stop()
pickers.publish("run", chosen or None)
if chosen == NEW:
    loading.new_run()
    st.stop()

run = stored[chosen]
with bar:
    if run.unmatched:
        left_out = f"{counted(len(run.unmatched), 'row')} left out"
        with st.popover(left_out, icon=":material/warning:"):
            st.dataframe([vars(each) for each in run.unmatched], hide_index=True, width=640)
    thresholds = selecting.thresholds()
    with Action("delete run", run.id).popover("Delete") as delete:
        st.write(f'This erases the results of "{plain(run.name)}". Your table and marks stay.')
        delete.button(
            "Delete this run",
            lambda: runs.delete(run),
            lambda _: pickers.choose("run", None),
            type="primary",
        )

with st.spinner("Opening the run"):
    opened = analyzer.opened(run)
view = View(opened, selecting.selection(opened), thresholds)
tabs = st.tabs(list(TABS), key="part", on_change="rerun", bind="query-params")
for tab, show in zip(tabs, TABS.values(), strict=True):
    if tab.open:
        with tab:
            show(view)

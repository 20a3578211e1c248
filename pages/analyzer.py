"""Find where a model, or a profile, fails."""

import streamlit as st

from core.names import counted
from core.workflows.analysis import analyzer, runs
from pages.analysis import answers, hierarchy, loading, querying, selecting, tagging
from pages.analysis.selecting import View
from pages.frame import entry, place

TABS = {
    "Hierarchy": hierarchy.hierarchy_tab,
    "Questions": answers.questions_tab,
    "Tags": tagging.tags_tab,
    "SPARQL": querying.sparql_tab,
}

entry.admit(owner_only=True)
place.known_user()
stored = {run.id: run for run in runs.every()}
if not stored:
    loading.new_run()
    st.stop()

asked = st.session_state.pop("open run", None)
if asked is None and "run" not in st.session_state:
    asked = next((key for key in stored if str(key) == st.query_params.get("run")), None)
if asked in stored:
    st.session_state.run = asked
titles = {k: f"{r.name} · {r.collection} · {r.created:%Y-%m-%d}" for k, r in stored.items()}
titles[0] = "New run"
bar = st.container(horizontal=True, vertical_alignment="center")
run = stored.get(
    bar.selectbox(
        "Run", titles, format_func=titles.__getitem__, key="run", label_visibility="collapsed"
    )
)
place.publish("run", str(run.id) if run else None)
if run is None:
    loading.new_run()
    st.stop()

with bar:
    if run.unmatched:
        left_out = f"{counted(len(run.unmatched), 'row')} left out"
        with st.popover(left_out, icon=":material/warning:"):
            st.dataframe([vars(each) for each in run.unmatched], hide_index=True, width=640)
    thresholds = selecting.thresholds()
    with st.popover("Delete", key=f"delete run {run.id}"):
        st.write("This erases the run's results from Beholder. Your table and marks stay.")
        st.button("Delete this run", type="primary", on_click=runs.delete, args=[run])

with st.spinner("Opening the run"):
    opened = analyzer.opened(run)
view = View(opened, selecting.selection(opened), thresholds)
tabs = st.tabs(list(TABS), key="part", on_change="rerun", bind="query-params")
for tab, show in zip(tabs, TABS.values(), strict=True):
    if tab.open:
        with tab:
            show(view)

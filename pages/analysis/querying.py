"""The SPARQL box and the Turtle export."""

import pandas as pd
import streamlit as st

from core import limits
from core.analysis.graph import PREFIXES
from core.analysis.sparql import EXAMPLES
from core.names import counted
from pages.analysis.selecting import View
from pages.controls.errors import errors_here
from pages.frame import entry


def sparql_tab(view: View) -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        example = st.selectbox("Example", EXAMPLES, label_visibility="collapsed")
        entry.download(
            "The run as Turtle", "run.ttl", lambda: view.analyzer.turtle(view.thresholds)
        )
    with st.form("sparql", border=False):
        query = st.text_area("Query", EXAMPLES[example], 180, label_visibility="collapsed")
        st.caption(
            f"Read-only, over the whole run, and stopped after {limits.SPARQL_SECONDS} s. "
            f"These prefixes are set: {', '.join(PREFIXES)}."
        )
        is_asked = st.form_submit_button("Run the query", type="primary")
    if is_asked:
        with errors_here(), st.spinner("Querying"):
            found = view.analyzer.sparql(query, view.thresholds)
            st.caption(("The first " if found.is_cut else "") + counted(len(found.rows), "row"))
            st.dataframe(pd.DataFrame(found.rows, columns=found.columns), hide_index=True)

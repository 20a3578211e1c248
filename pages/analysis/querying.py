"""The SPARQL box and the Turtle export."""

import pandas as pd
import streamlit as st

from beholder.core import limits
from beholder.core.analysis.graph import PREFIXES
from beholder.core.analysis.sparql import EXAMPLES
from beholder.core.names import counted
from beholder.pages.analysis.selecting import View
from beholder.pages.controls import pickers
from beholder.pages.controls.actions import Action
from beholder.pages.frame import entry


def sparql_tab(view: View) -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        example = pickers.pick_fixed("Example", EXAMPLES, label_visibility="collapsed")
        entry.download(
            "The run as Turtle", "run.ttl", lambda: view.analyzer.turtle(view.thresholds)
        )
    query = st.text_area(
        "Query",
        EXAMPLES[example],
        180,
        key=f"sparql {example}",
        label_visibility="collapsed",
        persist_state="session",
    )
    st.caption(
        f"Read-only, over the whole run, and stopped after {limits.SPARQL_SECONDS} s. "
        f"These prefixes are set: {', '.join(PREFIXES)}."
    )
    ask = Action("run query", (view.analyzer.run.id, view.thresholds, example))
    asked, found = ask.result(
        "Run the query",
        lambda: (query, view.analyzer.sparql(query, view.thresholds)),
        type="primary",
    ) or (None, None)
    if found and asked == query:
        st.caption(("The first " if found.is_cut else "") + counted(len(found.rows), "row"))
        st.dataframe(pd.DataFrame(found.rows, columns=found.columns), hide_index=True)

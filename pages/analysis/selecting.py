"""Choosing which results to look at, and how to rate them."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from functools import cached_property

import streamlit as st

from core.analysis.analysis import Selection
from core.analysis.rules import Thresholds
from core.datasets.tags import YES
from core.vectors import Flags
from core.workflows.analysis import tagging
from core.workflows.analysis.analyzer import Analyzer
from pages.controls.errors import errors_here

PICKERS = {"any": "Any of", "all": "All of", "none": "None of"}


@dataclass(frozen=True)
class View:
    analyzer: Analyzer
    selection: Selection
    thresholds: Thresholds

    @cached_property
    def chosen(self) -> Flags:
        return self.analyzer.analysis.selected(self.selection) == YES


def thresholds() -> Thresholds:
    with st.popover("Ratings", icon=":material/tune:"), errors_here():
        st.caption("The least accuracy for each rating, in percent. Below them all is bad.")
        least = (
            st.number_input(
                name.title(), 0.0, 100.0, 100 * usual, 1.0, "%.1f", name, bind="query-params"
            )
            for name, usual in asdict(Thresholds()).items()
        )
        return Thresholds(*(round(each / 100, 6) for each in list(least)))
    return Thresholds()


def selection(analyzer: Analyzer) -> Selection:
    options, kept = list(analyzer.analysis.nodes), analyzer.selections()
    with st.container(horizontal=True, vertical_alignment="center"):
        picked = {
            key: tuple(
                st.multiselect(
                    label,
                    options,
                    key=key,
                    placeholder=label,
                    label_visibility="collapsed",
                    bind="query-params",
                )
            )
            for key, label in PICKERS.items()
        }
        chosen = Selection(**picked)
        with st.popover("Kept selections", icon=":material/bookmark:"):
            _kept(analyzer, kept, chosen)
    return chosen


def select_any(names: Sequence[str]) -> None:
    """For a callback."""
    st.session_state["any"] = list(dict.fromkeys(names))


def _kept(analyzer: Analyzer, kept: dict[str, Selection], chosen: Selection) -> None:
    def use(selection: Selection) -> None:
        for key, names in asdict(selection).items():
            st.session_state[key] = [analyzer.analysis.node(name).name for name in names]

    if kept:
        name = st.selectbox("Selection", kept, format_func=lambda n: f"{n}: {kept[n]}", width=420)
        with st.container(horizontal=True):
            st.button("Use it", type="primary", on_click=use, args=[kept[name]])
            st.button(
                "Forget it",
                disabled=kept[name] is tagging.USUAL_SELECTIONS.get(name),
                on_click=tagging.forget_selection,
                args=(analyzer.collection, name),
            )
    with st.form("keep", border=False, clear_on_submit=True), errors_here():
        name = st.text_input("Keep the present selection as")
        if st.form_submit_button("Keep", disabled=not chosen.names):
            tagging.keep_selection(analyzer.collection, name, chosen)
            st.rerun()

"""Choosing which results to look at, and how to rate them."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from functools import cached_property, partial

import streamlit as st

from beholder.core.analysis.analysis import Selection
from beholder.core.analysis.rules import Thresholds
from beholder.core.errors import BeholderError
from beholder.core.tables.tags import YES
from beholder.core.vectors import Flags
from beholder.core.workflows.analysis import tagging
from beholder.core.workflows.analysis.analyzer import Analyzer
from beholder.pages.controls import actions, pickers
from beholder.pages.controls.actions import Action
from beholder.pages.controls.errors import errors_here, show_error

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
    """Ends the page while the selection names something that this run lacks."""
    options, picked = list(analyzer.analysis.nodes), {}
    with st.container(horizontal=True, vertical_alignment="center"):
        for key, label in PICKERS.items():
            asked = st.query_params.get_all(key)
            looks = {"placeholder": label, "label_visibility": "collapsed"}
            picked[key] = tuple(pickers.pick_many(label, options, key, asked, **looks))
            if list(picked[key]) != asked:
                st.query_params[key] = picked[key]
        chosen = Selection(**picked)
        keep = Action("keep selection", (analyzer.collection.id, chosen))
        with keep.popover("Kept selections", icon=":material/bookmark:"):
            _kept(analyzer)
            _keep(keep, analyzer, chosen)
    try:
        analyzer.analysis.selected(chosen)
    except BeholderError as problem:
        show_error(BeholderError(f"{problem} Take it out of the selection, or pick another run."))
        st.stop()
    return chosen


def select_any(names: Sequence[str]) -> None:
    """For a callback."""
    pickers.choose_many("any", names)


def _kept(analyzer: Analyzer) -> None:
    def use(selection: Selection) -> None:
        for key, names in asdict(selection).items():
            pickers.choose_many(key, [analyzer.analysis.node(name).name for name in names])

    kept, collection = analyzer.selections(), analyzer.collection
    titles = {name: f"{name}: {each}" for name, each in kept.items()}
    if kept and (
        name := pickers.pick(
            "Selection", titles, "kept", next(iter(kept)), collection.id, width=420
        )
    ):
        with st.container(horizontal=True):
            actions.view_button("selection", "Use it", partial(use, kept[name]), type="primary")
            Action("forget selection", (collection.id, name, kept[name])).button(
                "Forget it",
                partial(tagging.forget_selection, collection, name),
                lambda _: pickers.choose("kept", None),
                disabled=kept[name] is tagging.USUAL_SELECTIONS.get(name),
            )


def _keep(keep: Action, analyzer: Analyzer, chosen: Selection) -> None:
    with keep.form():
        name = st.text_input("Keep the present selection as", key=f"{keep.key} name")
        replace = st.checkbox("Replace a selection of that name", key=f"{keep.key} replace")
        keep.button(
            "Keep",
            partial(tagging.keep_selection, analyzer.collection, name, chosen, replace=replace),
            lambda _: actions.confirm("The selection is kept."),
            disabled=not chosen.names,
        )

"""The Analyzer's questions, each with its answer and the evidence."""

from typing import Any

import streamlit as st

from beholder.core.analysis import questions
from beholder.core.analysis.accuracy import Tally
from beholder.core.analysis.questions import Answer
from beholder.core.workflows.analysis import runs
from beholder.pages.analysis.hierarchy import results_section
from beholder.pages.analysis.selecting import View
from beholder.pages.controls import pickers, waiting
from beholder.pages.controls.errors import errors_here
from beholder.pages.controls.text import plain
from beholder.pages.grid import grid
from beholder.pages.server.served import home

OFFERED_LABELS = 1_000
LOOKS: dict[str, Any] = {"width": 320, "label_visibility": "collapsed"}


def questions_tab(view: View) -> None:
    analyzer, analysis, run = view.analyzer, view.analyzer.analysis, view.analyzer.run
    groups, tally = analysis.groups(view.chosen), Tally.of(analysis.correct, view.chosen)
    within = f" Within {plain(str(view.selection))}." if view.selection.names else ""
    if run.profile:
        st.caption(
            "Find and Teach choose which images are marked, so this accuracy is not the "
            "collection's. An audit on the Concepts page gives that."
        )
        _ask("Does this profile lean on sex, age or ethnicity?")
        with waiting.progress() as report:
            _show(analyzer.leaning(report))

    _ask("Which kinds of image does it have most trouble with?" + within)
    _show(questions.trouble(groups, tally))

    _ask("How would it do on certain kinds of image?")
    kept = analyzer.selections()
    for name, selection in kept.items():
        sentence = questions.on_selection(analysis, selection, view.thresholds).sentence
        st.markdown(f"**{plain(name)}.** {plain(sentence)}")
    if view.selection.names and view.selection not in kept.values():
        _show(questions.on_selection(analysis, view.selection, view.thresholds))
    st.caption("Select tags above, and keep the selection to have it listed here.")

    if labels := questions.predicted_labels(analysis)[:OFFERED_LABELS]:
        _ask("Which tags does it associate with a predicted label?")
        options = {label: label for label in labels}
        if label := pickers.pick("Predicted label", options, "label", labels[0], run.id, **LOOKS):
            _show(questions.associations(analysis, label))

    _ask("Is another model better?" + within)
    if others := {
        r.id: r for r in runs.every(home()) if r.collection == run.collection and r != run
    }:
        titles = {id: other.name for id, other in others.items()}
        if other := pickers.pick(
            "The other run", titles, "other run", max(others), run.id, **LOOKS
        ):
            with errors_here():
                _show(analyzer.against(others[other], view.selection))
    else:
        st.write("Add a second run on this collection to compare them.")

    if any(node.is_region for node in analysis.nodes.values()):
        _ask("Which occluded face region hurts most?" + within)
        _show(questions.occlusion(groups, tally))

    _ask("What do the errors share that no tag names?")
    with st.spinner("Looking through the embeddings"):
        found = analyzer.discovery
    _show(found.answer)
    if sections := [results_section(analyzer, rows, words) for words, rows in found.errors.items()]:
        grid.Grid("discovered", run.id, sections, collection_id=analyzer.collection.id).show()


def _ask(question: str) -> None:
    st.subheader(question, anchor=False)


def _show(answer: Answer) -> None:
    st.write(plain(answer.sentence))
    if answer.evidence:
        formats = {
            name: st.column_config.NumberColumn(
                format="percent" if "rate" in name or "share" in name else "%.3f"
            )
            for name in answer.evidence[0]
            if any(isinstance(row[name], float) for row in answer.evidence)
        }
        height = min(len(answer.evidence), 6) * 35 + 38
        st.dataframe(
            answer.evidence, hide_index=True, column_config=formats, height=height, placeholder=""
        )

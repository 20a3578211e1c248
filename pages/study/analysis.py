"""A study's results."""

import altair as alt
import pandas as pd
import streamlit as st

from beholder.core.studies import outcomes, raters
from beholder.core.workflows.studies import ownership
from beholder.core.workflows.studies.lifecycle import Study
from beholder.core.workflows.studies.records import included
from beholder.core.workflows.studies.results import StudyResults
from beholder.pages.controls.actions import Action
from beholder.pages.grid import grid

DISPUTED = 10


def results_tab(study: Study) -> None:
    results = _results(study)
    measure = st.radio(
        "Measure",
        outcomes.MEASURES,
        format_func=outcomes.MEASURES.__getitem__,
        horizontal=True,
        label_visibility="collapsed",
    )
    title = outcomes.MEASURES[measure].replace("k", str(study.design.k))
    step = "session" if study.design.rounds == 1 else "step"
    base = alt.Chart(results.summary(measure, step)).encode(
        x=alt.X(
            f"{step}:O", title="Session" if step == "session" else "Round, through all sessions"
        ).axis(labelAngle=0),
        xOffset=alt.XOffset("condition:N", sort=None),
        color=alt.Color("condition:N", title=None, sort=None),
    )
    means = base.mark_line(point=True).encode(
        y=alt.Y("mean:Q", title=f"{title}, with 95% intervals")
    )
    st.altair_chart(means + base.mark_rule().encode(y="low:Q", y2="high:Q"), height=340)
    st.caption(
        "Paired Wilcoxon tests over participants. `effect` is the rank-biserial correlation, and "
        "`holm` is p corrected for this whole table."
    )
    _table(results.tests(measure))
    with st.expander("By condition and session"):
        _table(results.summary(measure))
    with st.expander("Seconds a mark"):
        people = results.marks.groupby(["session", "participant"])["seconds"].mean()
        _table(people.groupby("session").describe(percentiles=[0.5]).reset_index())
    with st.expander("Answers to the questions"):
        _table(included(results.records.answers).drop(columns="excluded").astype({"answer": str}))
    verify = Action("verify study", (study.id, len(results.records.rounds)))
    if found := verify.result(
        "Make every ranking again",
        lambda: results.not_reproduced(verify.report),
        help="From the log, to check that it can be done.",
    ):
        differing, total = found
        (st.error if differing else st.success)(
            f"{total - differing:,} of {total:,} came out the same."
        )


def agreement_tab(study: Study) -> None:
    marks = _results(study).marks
    st.caption("Krippendorff's alpha, on the images that two or more participants marked")
    _table(raters.agreement(marks))
    consensus = raters.consensus(marks)
    sections = []
    for concept, images in consensus[consensus["dissent"] > 0].groupby("concept"):
        votes = {
            i.image: f"{i.relevant} ✓ {i.irrelevant} ✕" for i in images.head(DISPUTED).itertuples()
        }
        sections.append(grid.Section(list(votes), concept, labels=list(votes.values())))
    if sections:
        grid.Grid(
            "disputed",
            study.id,
            sections,
            collection_id=study.collection_id,
            summary="The most disputed images",
        ).show()
    with st.expander("Consensus labels"):
        _table(consensus.drop(columns="image"))


def ownership_tab(study: Study) -> None:
    table = _results(study).ownership
    st.text(ownership.verdict(table))
    if len(table):
        st.caption("AP less its column's mean. If concepts are personal, the diagonal stands out.")
        table["lead"] = table["ap"] - table.groupby("scored_on")["ap"].transform("mean")
        cells = (
            alt.Chart(table.round(3))
            .mark_rect()
            .encode(
                x=alt.X("scored_on:N", title="Scored on the held-out marks of"),
                y=alt.Y("profile:N", title="The profile of"),
                color=alt.Color("lead:Q", title=None).scale(scheme="blueorange", domainMid=0),
                tooltip=["profile", "scored_on", "ap"],
            )
        )
        st.altair_chart(cells, width=720, height=620)


def _results(study: Study) -> StudyResults:
    results = StudyResults(study)
    if results.scores.empty:
        st.info("Results appear once a participant who is not excluded has finished a round.")
        st.stop()
    return results


def _table(table: pd.DataFrame) -> None:
    st.dataframe(
        table.round(3),
        hide_index=True,
        placeholder="",
        height="content" if len(table) < 30 else 400,
    )

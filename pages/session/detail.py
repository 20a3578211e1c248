"""One past session: its numbers, its rankings as they were shown, and what can be done with it."""

from collections.abc import Sequence

import streamlit as st

from core.names import counted
from core.workflows import metrics, sessions
from core.workflows.metrics import Measure
from core.workflows.rounds import Kind, Round, again
from core.workflows.sessions import Session
from pages.controls import charts
from pages.frame import place
from pages.grid import grid

MOST_SHOWN = 120


def session_detail(
    found: Sequence[Session],
    rounds: Sequence[Round],
    made: dict[int, dict[str, int]],
    measure: Measure,
) -> None:
    with st.container(horizontal=True, vertical_alignment="bottom"):
        by_id = {each.id: each for each in found}
        titles = {s.id: f"{s.title} · {s.user} · {s.started:%Y-%m-%d %H:%M}" for s in found}
        first_marked = next((at for at, each in enumerate(found) if made[each.id]), 0)
        session = by_id[st.selectbox("Session", by_id, first_marked, titles.__getitem__)]
        shown = [each for each in rounds if each.session_id == session.id]
        if st.button("Resume", icon=":material/play_arrow:", help="Later marks will count in it."):
            sessions.resume(session.id)
            place.become(session.user)
            place.forget()
            st.switch_page("pages/search.py")
        _edit(session)
        _delete(session, sum(made[session.id].values()))
    if session.notes:
        st.text(session.notes)
    if scores := metrics.scores(shown):
        mean = metrics.mean(scores)
        st.write(
            f"Mean P@5 **{mean.p_at_5:.2f}**, P@10 **{mean.p_at_10:.2f}** and nDCG@10 "
            f"**{mean.ndcg_at_10:.2f}** over {counted(mean.rankings, 'ranking')}, "
            f"with {mean.judged:.0%} judged. What is not judged counts as no hit."
        )
        left, right = st.columns([2, 3], gap="large")
        with left:
            charts.by_stage(scores, measure)
        with right:
            charts.over("round", scores, measure)
    else:
        st.caption("No ranking in this session was judged, so it has no P@k.")
    if shown:
        _replay(shown)


def _edit(session: Session) -> None:
    with st.popover("Name and notes", icon=":material/edit:"), st.form("edit", border=False):
        name = st.text_input("Name", session.name, key=f"name {session.id}")
        notes = st.text_area("Notes", session.notes, key=f"notes {session.id}")
        if st.form_submit_button("Save and close" if session.is_open else "Save", type="primary"):
            sessions.save(session.id, name, notes)
            st.rerun()


def _delete(session: Session, marks: int) -> None:
    with st.popover("Delete", icon=":material/delete:", key=f"delete {session.id}"):
        st.write("This erases the session's name, notes, rankings, audits and metrics for good.")
        with_marks = st.checkbox(
            f"Also erase its {counted(marks, 'mark')} from the profiles", key=f"erase {session.id}"
        )
        if st.button("Delete this session", type="primary"):
            sessions.delete(session.id, with_marks)
            st.rerun()


def _replay(shown: Sequence[Round]) -> None:
    by_id = {each.id: each for each in shown}
    titles = {
        each.id: f"Round {each.id} · {each.shown_at:%H:%M} · {each.kind} · {each.query} · "
        f"{each.collection} · {counted(len(each.marks), 'mark')}"
        for each in shown
    }
    first_marked = next((at for at, each in enumerate(shown) if each.marks), 0)
    one = by_id[st.selectbox("As it was shown", by_id, first_marked, titles.__getitem__)]
    sections = [
        grid.Section(ranking.images[:MOST_SHOWN], ranking.condition, one.summary(ranking, "\n"))
        for ranking in one.rankings
    ]
    grid.Grid("replay", one.id, sections, one.marks, collection_id=one.collection_id).show()
    with st.expander("How these were ranked"):
        st.caption(f"From the marks up to number {one.log_point} in the log.")
        if one.kind is not Kind.AUDIT and st.button("Make them again"):
            if all(again(one, each).images == each.images for each in one.rankings):
                st.success("They came out the same.")
            else:
                st.warning("They came out otherwise: images or earlier marks have changed since.")
        for ranking in one.rankings:
            models = " and ".join(model.spec.title for model in ranking.models)
            lines = [f"{ranking.condition}, with {models}"]
            lines += [f"  SAE: {ranking.sae}"] if ranking.sae else []
            lines += [
                f"  {'+' if each.positive else '−'}{each.weight:.2f} {each.text} ({each.source})"
                for each in ranking.attributes
            ]
            st.text("\n".join(lines))

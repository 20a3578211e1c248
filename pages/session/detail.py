"""One past session: its numbers, its rankings as they were shown, and what can be done with it."""

from collections.abc import Sequence

import streamlit as st

from beholder.core.names import counted
from beholder.core.workflows.sessions import metrics, sessions
from beholder.core.workflows.sessions.metrics import Measure
from beholder.core.workflows.sessions.rounds import Kind, Round, reproduce
from beholder.core.workflows.sessions.sessions import Filter, Session
from beholder.pages.controls import charts, pickers
from beholder.pages.controls.actions import Action
from beholder.pages.controls.text import plain
from beholder.pages.frame import place
from beholder.pages.grid import grid
from beholder.pages.searching import position, wording
from beholder.pages.server.served import home

MOST_SHOWN = 120


def session_detail(
    found: Sequence[Session],
    filters: Filter,
    rounds: Sequence[Round],
    made: dict[int, dict[str, int]],
    measure: Measure,
) -> None:
    with st.container(horizontal=True, vertical_alignment="bottom"):
        by_id = {each.id: each for each in found}
        titles = {s.id: f"{s.title} · {s.user} · {s.started:%Y-%m-%d %H:%M}" for s in found}
        first_marked = next((each for each in found if made[each.id]), found[0])
        if (chosen := pickers.pick("Session", titles, "session", first_marked.id, filters)) is None:
            return
        session = by_id[chosen]
        shown = [each for each in rounds if each.session_id == session.id]
        _resume(session)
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


def _resume(session: Session) -> None:
    def resumed(_: None) -> None:
        place.become(session.user)
        position.forget()
        pickers.choose("collection", None)
        st.switch_page("pages/search.py")

    Action("resume session", session.id).button(
        "Resume",
        lambda: sessions.resume(home(), session.id),
        resumed,
        icon=":material/play_arrow:",
        help="Later marks will count in it.",
    )


def _edit(session: Session) -> None:
    edit = Action("name session", session.id, (session.name, session.notes))
    with edit.popover("Name and notes", icon=":material/edit:"), edit.form():
        name = st.text_input("Name", session.name, key=f"{edit.key} name")
        notes = st.text_area("Notes", session.notes, key=f"{edit.key} notes")
        label = "Save and close" if session.is_open else "Save"
        edit.button(label, lambda: sessions.save(home(), session.id, name, notes), type="primary")


def _delete(session: Session, marks: int) -> None:
    with Action("delete session", session.id, marks).popover(
        "Delete", icon=":material/delete:"
    ) as delete:
        st.write(
            f'This erases {plain(session.user)}\'s "{plain(session.title)}" for good: its name, '
            "notes, rankings, audits and metrics."
        )
        label = f"Also erase its {counted(marks, 'mark')} from the profiles"
        with_marks = st.checkbox(label, key=delete.key)
        delete.button(
            "Delete this session",
            lambda: sessions.delete(home(), session.id, with_marks),
            lambda _: pickers.choose("session", None),
            type="primary",
        )


def _replay(shown: Sequence[Round]) -> None:
    by_id = {each.id: each for each in shown}
    titles = {
        each.id: f"Round {each.id} · {each.shown_at:%H:%M} · {each.kind} · {each.query} · "
        f"{each.collection} · {counted(len(each.marks), 'mark')}"
        for each in shown
    }
    first_marked = next((each for each in shown if each.marks), shown[0])
    name = f"round of {first_marked.session_id}"
    if (chosen := pickers.pick("As it was shown", titles, name, first_marked.id)) is None:
        return
    one = by_id[chosen]
    sections = [
        grid.Section(
            ranking.images[:MOST_SHOWN], ranking.condition, wording.summary(one, ranking, "\n")
        )
        for ranking in one.rankings
    ]
    grid.Grid("replay", one.id, sections, one.marks, collection_id=one.collection_id).show()
    with st.expander("How these were ranked"):
        st.caption(f"From the marks up to number {one.log_point} in the log.")
        if one.kind is not Kind.AUDIT:
            same = Action("make rankings again", one.id).result(
                "Make them again",
                lambda: all(reproduce(one, r).images == r.images for r in one.rankings),
            )
            if same:
                st.success("They came out the same.")
            elif same is not None:
                st.warning("They came out otherwise: images or earlier marks have changed since.")
        for ranking in one.rankings:
            models = " and ".join(model.title for model in ranking.models)
            lines = [f"{ranking.condition}, with {models}"]
            lines += [f"  SAE: {ranking.sae}"] if ranking.sae else []
            lines += [
                f"  {'+' if each.positive else '−'}{each.weight:.2f} {each.text} ({each.source})"
                for each in ranking.attributes
            ]
            st.text("\n".join(lines))

"""Reopen, replay, compare and export past sessions and their metrics."""

from collections.abc import Sequence

import streamlit as st

from beholder.core.workflows.profiles import profiles
from beholder.core.workflows.sessions import metrics, rounds, sessions
from beholder.core.workflows.sessions.metrics import MEASURES, Measure, Score
from beholder.core.workflows.sessions.sessions import Filter, Session
from beholder.pages.controls import charts, pickers
from beholder.pages.frame import entry, place
from beholder.pages.server.served import home
from beholder.pages.session.detail import session_detail
from beholder.pages.session.exchange import export_buttons, import_button

LISTED, COMPARED = 50, 200


def filters() -> tuple[Filter, Measure]:
    me, labeller = place.known_user(), entry.admit().labeller
    names = [labeller] if labeller else ["", *profiles.user_names(home())]
    users = {name: name or "Everyone" for name in names}
    with st.container(horizontal=True, vertical_alignment="bottom"):
        user = pickers.pick("User", users, "sessions of", me or "", me) or labeller
        named = {"": "Any"} | {name: name for name in sessions.concept_names(home(), user)}
        if (concept := pickers.pick("Concept", named, "sessions about", "", user or "")) is None:
            st.stop()
        days = st.date_input("Dates", [], format="YYYY-MM-DD")
        measure = pickers.pick_fixed("Measure", MEASURES, MEASURES.__getitem__, width=130)
        chosen = Filter(user, concept or None, *(days or [None])[:1], *days[-1:])
        export_buttons(chosen)
        if entry.admit().is_owner:
            import_button()
    return chosen, measure


def listing(
    found: Sequence[Session],
    made: dict[int, dict[str, int]],
    scores: Sequence[Score],
    measure: Measure,
) -> None:
    means = {
        key: metrics.mean(group)
        for key, group in metrics.grouped(scores, lambda s: s.session).items()
    }
    rows = [
        {
            "Session": each.title + (" (open)" if each.is_open else ""),
            "User": each.user,
            "Started": f"{each.started:%Y-%m-%d %H:%M}",
            "Concepts": ", ".join(made[each.id]),
            "Marks": sum(made[each.id].values()),
            MEASURES[measure]: getattr(means.get(each.id), measure, None),
            "Judged": getattr(means.get(each.id), "judged", None),
        }
        for each in found
    ]
    st.dataframe(
        rows,
        hide_index=True,
        height=min(len(rows), 5) * 35 + 38,
        placeholder="",
        column_config={
            MEASURES[measure]: st.column_config.ProgressColumn(
                min_value=0, max_value=1, format="%.2f"
            ),
            "Judged": st.column_config.NumberColumn(format="percent"),
        },
    )


def across(scores: Sequence[Score], measure: Measure) -> None:
    left, right = st.columns([2, 3], gap="large")
    with left:
        charts.by_stage(scores, measure)
    with right:
        charts.over("session", scores, measure)
    st.caption(
        "These are lower bounds, and each stage's are from its own rounds. Relevant images run out "
        "as you mark them, so they can fall while a profile improves. The fair test is below."
    )
    st.subheader("Against the baseline", anchor=False)
    compared = metrics.against_baseline(scores, measure)
    if not compared:
        st.info(
            "Mark all of a blind check on the Search page, or of a round on Compare, to see it."
        )
        return
    charts.gain_over_sessions(scores, measure)
    st.table(
        [
            {
                "Stage": each.condition,
                "Concepts": each.test.units,
                "Baseline": f"{each.test.baseline:.2f} ({each.judged[0]:.0%} judged)",
                "This stage": f"{each.test.other:.2f} ({each.judged[1]:.0%} judged)",
                "Difference": f"{each.test.difference:+.2f}",
                "95% interval": "{:+.2f} to {:+.2f}".format(*each.test.interval)
                if each.test.interval
                else "needs 2 concepts",
                "Wilcoxon p": f"{each.test.p:.3f}",
                "After Holm": f"{each.corrected_p:.3f}",
            }
            for each in compared
        ],
        hide_index=True,
    )
    st.caption("Paired over concepts, from rounds with both top tens fully marked. By concept:")
    st.dataframe(
        [
            {
                "Concept": concept,
                "Stage": each.condition,
                "Baseline": round(first, 3),
                "This stage": round(other, 3),
            }
            for each in compared
            for concept, (first, other) in each.by_concept.items()
        ],
        hide_index=True,
    )


chosen, measure = filters()
found = sessions.matching(home(), chosen)
if not found:
    st.page_link(
        "pages/search.py", label="No sessions here. A search starts one.", icon=":material/search:"
    )
    st.stop()
one_tab, across_tab = st.tabs(
    ["Sessions", "Across sessions"], key="view", on_change="rerun", bind="query-params"
)
if len(found) > (most := LISTED if one_tab.open else COMPARED):
    (one_tab if one_tab.open else across_tab).caption(
        f"The newest {most} of {len(found):,} sessions. Filter for others; exports hold all."
    )
    found = [s for at, s in enumerate(found) if at < most or s.id == pickers.chosen("session")]
shown = rounds.of_concept(
    home(), chosen.concept, rounds.of_sessions(home(), (each.id for each in found))
)
scores = metrics.scores(shown)
if one_tab.open:
    with one_tab:
        made = sessions.marks_made(home(), found)
        listing(found, made, scores, measure)
        session_detail(found, chosen, shown, made, measure)
if across_tab.open:
    with across_tab:
        if scores:
            across(scores, measure)
        else:
            st.info("Mark some search results to see their numbers here.")

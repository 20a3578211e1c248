"""See all stages side by side on one query."""

import streamlit as st

from core.workflows import searching
from core.workflows.ranking import attributes_in_force
from core.workflows.rounds import Kind
from core.workflows.search import Context, Search
from pages.controls import waiting
from pages.controls.text import plain
from pages.frame import place
from pages.grid import grid
from pages.searching import search_bar, why


@st.fragment
def stages(user: str, search: Search, uses_profile: bool) -> None:
    shown = place.restore(user, [Kind.COMPARE])
    request = grid.request("stages", shown and shown.id)
    with waiting.progress() as report:
        context = Context(search, report)
        again = request and request.action == "next"
        if shown is None or again or not search_bar.shows(shown, context):
            shown = searching.start_comparison(context)
        place.keep(Kind.COMPARE, shown)
        asked = search_bar.llm_answer(context, uses_profile)
        if asked.done() and not shown.steered(uses_profile):
            then = Context(search, report, shown.log_point)
            shown = searching.compare(then, shown, asked.result(), uses_profile)
    rankings = [shown.rankings[0], *shown.steered(uses_profile)]
    notes = [
        asked.result().notice if asked.done() else "The other stages follow when the LLM answers.",
        searching.length_notice(context),
        None if shown.pool else "You have marked every image in this collection.",
        "Your attributes have changed since: compare again."
        if asked.done()
        and rankings[-1].attributes != attributes_in_force(context, asked.result(), uses_profile)
        else None,
        *(f"Stage 6's SAE: {ranking.sae}." for ranking in rankings if ranking.sae),
    ]
    with st.container(horizontal=True):
        st.caption(plain(" ".join(filter(None, notes))))
        if not asked.done():
            waiting.rerun_when_done(asked)
    grid.Grid(
        "stages",
        shown.id,
        [grid.Section(r.images, r.stage.title, shown.summary(r, "\n")) for r in rankings],
        shown.marks,
        grid.Target(shown.profile_uid, shown.id),
        shown.collection_id,
        summary="A mark counts wherever its image appears",
        next_label="Compare again",
        image_actions=[why.WHY],
    ).show()
    why.explain_if_asked(search, request)


user = place.require_user()
place.restore(user, [Kind.COMPARE])
concept, collection = search_bar.search_bar(user)
with st.container(horizontal=True, vertical_alignment="center"):
    with_profile = st.toggle("With my profile", value=True, key="profile", bind="query-params")
    with st.popover("Options", icon=":material/settings:"):
        query = search_bar.wording(user, concept)
        model = search_bar.model_picker(collection)
    st.space("stretch")
    search_bar.save_session(user)
stages(user, Search(collection.name, query, user, concept, model=model), with_profile)

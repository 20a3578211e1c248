"""See all stages side by side on one query."""

import streamlit as st

from beholder.core.workflows.search import flow, new_rounds
from beholder.core.workflows.search.context import Context, Search
from beholder.core.workflows.search.flow import Wish
from beholder.core.workflows.sessions.rounds import Kind
from beholder.pages.controls import actions, waiting
from beholder.pages.controls.text import plain
from beholder.pages.frame import place
from beholder.pages.grid import grid
from beholder.pages.searching import position, search_bar, why, wording
from beholder.pages.server.served import home


@actions.fragment
def stages(user: str, search: Search, uses_profile: bool) -> None:
    if position.has_lost_concept():
        st.rerun()
    shown = position.restore(user, [Kind.COMPARE])
    request = grid.request("stages", shown and shown.id)
    with waiting.progress() as report:
        context = Context(home(), search, report)
        asked = search_bar.llm_answer(context, uses_profile)
        wish = Wish.NEXT if request and request.action == "next" else None
        shown = flow.comparison(context, shown, wish, asked, uses_profile)
    position.keep(Kind.COMPARE, shown)
    rankings = [shown.rankings[0], *shown.steered(uses_profile)]
    notes = [
        search_bar.attributes_notice(rankings[-1], asked),
        None if len(rankings) > 1 else "The other stages follow when the LLM answers.",
        new_rounds.query_notice(context),
        None if shown.pool else "You have marked every image in this collection.",
        "The attributes have changed since: compare again."
        if flow.is_outdated(rankings[-1], context, asked)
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
        [grid.Section(r.images, r.stage.title, wording.summary(shown, r, "\n")) for r in rankings],
        shown.marks,
        grid.Target(shown.profile_uid, shown.id),
        shown.collection_id,
        summary="A mark counts wherever its image appears",
        next_label="Compare again",
        takes_keys=True,
        image_actions=[why.WHY],
    ).show()
    why.explain_if_asked(search, shown, request)


user = place.require_user()
position.restore(user, [Kind.COMPARE])
concept, collection = search_bar.search_bar(user)
with st.container(horizontal=True, vertical_alignment="center"):
    with_profile = st.toggle("With my profile", value=True, key="profile", bind="query-params")
    with st.popover("Options", icon=":material/settings:"):
        query = search_bar.query_field(user, concept)
        model = search_bar.model_picker(collection)
    st.space("stretch")
    saving = st.container(width="content")
stages(user, Search(collection.name, query, user, concept, model=model), with_profile)
with saving:
    search_bar.save_session(user)

"""See all stages side by side on one query."""

import streamlit as st

from beholder.core.workflows.search import new_rounds
from beholder.core.workflows.search.context import Context, Search
from beholder.core.workflows.search.ranking import attributes_in_force
from beholder.core.workflows.sessions.rounds import Kind, Round
from beholder.pages.controls import actions, waiting
from beholder.pages.controls.text import plain
from beholder.pages.frame import place
from beholder.pages.grid import grid
from beholder.pages.searching import position, search_bar, why
from beholder.pages.server.served import home


def is_outdated(shown: Round, context: Context, uses_profile: bool) -> bool:
    """Whether the attributes have changed since the round was ranked."""
    asked, steered = search_bar.llm_answer(context, uses_profile), shown.steered(uses_profile)
    if not (steered and asked.done()):
        return False
    return steered[-1].attributes != attributes_in_force(context, asked.result(), uses_profile)


@actions.fragment
def stages(user: str, search: Search, uses_profile: bool) -> None:
    shown = position.restore(user, [Kind.COMPARE])
    request = grid.request("stages", shown and shown.id)
    with waiting.progress() as report:
        context = Context(home(), search, report)
        if shown is None or not search_bar.shows(shown, context):
            shown = new_rounds.start_comparison(context)
        elif request and request.action == "next":
            shown = new_rounds.start_comparison(context, is_outdated(shown, context, uses_profile))
        position.keep(Kind.COMPARE, shown)
        asked = search_bar.llm_answer(context, uses_profile)
        if asked.done() and not shown.steered(uses_profile):
            then = Context(home(), search, report, shown.log_point)
            shown = new_rounds.compare(then, shown, asked.result(), uses_profile)
    rankings = [shown.rankings[0], *shown.steered(uses_profile)]
    notes = [
        search_bar.attributes_notice(rankings[-1], asked),
        None if len(rankings) > 1 else "The other stages follow when the LLM answers.",
        new_rounds.query_notice(context),
        None if shown.pool else "You have marked every image in this collection.",
        "The attributes have changed since: compare again."
        if is_outdated(shown, context, uses_profile)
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
        query = search_bar.wording(user, concept)
        model = search_bar.model_picker(collection)
    st.space("stretch")
    saving = st.container(width="content")
stages(user, Search(collection.name, query, user, concept, model=model), with_profile)
with saving:
    search_bar.save_session(user)

"""Type a concept, tune its attributes, mark results, and watch P@k rise."""

from concurrent.futures import Future
from typing import Literal

import streamlit as st

from core import names
from core.errors import BeholderError
from core.names import counted
from core.ranking.mode import Mode
from core.steering.stage import DEFAULT_STAGE, Stage
from core.workflows import personal, ranking, rounds, searching
from core.workflows.rounds import Kind, Round
from core.workflows.search import Context, Search
from core.workflows.suggestions import Answer
from pages.concept.attributes import attribute_editor
from pages.controls import waiting
from pages.controls.text import plain
from pages.frame import place
from pages.grid import grid
from pages.searching import search_bar, why

KINDS = (Kind.FIND, Kind.TEACH, Kind.BLIND)
MORE_LIKE_THIS = "More like this"
ROUNDS_IN_VIEW = 10


def settings(user: str, restored: Round | None) -> Search:
    concept, collection = search_bar.search_bar(user)
    st.session_state.setdefault("stage", restored.stage if restored else DEFAULT_STAGE)
    st.session_state.setdefault(
        "mode", Mode.TEACH if restored and restored.kind is Kind.TEACH else Mode.FIND
    )
    stage = Stage(st.session_state.stage)
    with st.container(horizontal=True, vertical_alignment="center"):
        st.segmented_control(
            "Mode",
            list(Mode),
            format_func=str.capitalize,
            key="mode",
            required=True,
            disabled=stage is not Stage.PERSONAL,
            label_visibility="collapsed",
            persist_state="session",
            on_change=want,
            args=["batch"],
        )
        mode = Mode(st.session_state.mode) if stage is Stage.PERSONAL else Mode.FIND
        st.selectbox(
            "Stage",
            list(Stage),
            format_func=lambda stage: f"Stage {stage.title}",
            key="stage",
            label_visibility="collapsed",
            width=220,
            persist_state="session",
        )
        with st.popover("Options", icon=":material/settings:"):
            query = search_bar.wording(user, concept)
            model = search_bar.model_picker(collection)
            search_bar.group_switch(user, concept)
        search = Search(collection.name, query, user, concept, stage, model, mode=mode)
        tune = st.popover(
            "Attributes",
            icon=":material/tune:",
            key="tune",
            on_change="rerun",
            disabled=not stage.uses_attributes,
        )
        if tune.open and stage.uses_attributes:
            with tune, st.container(width=680):
                context = Context(search)
                attribute_editor(
                    user, concept, ranking.attributes_in_force(context, answer(context))
                )
                if answer(context).id:
                    st.button("Ask the LLM again", on_click=search_bar.ask_again)
        st.button(
            "Blind check",
            icon=":material/balance:",
            help="Mark a shuffle of this stage's top ten and stage 1's, to see your gain.",
            disabled=stage is Stage.BASELINE,
            on_click=want,
            args=["blind"],
        )
        st.space("stretch")
        search_bar.save_session(user)
    return search


def want(round: Literal["batch", "blind"]) -> None:
    st.session_state.wanted = round


def llm_answer(context: Context) -> Future[Answer] | None:
    return search_bar.llm_answer(context) if context.search.stage.uses_attributes else None


def by_now(asked: Future[Answer] | None) -> Answer:
    """Results never wait for the LLM."""
    if asked and not asked.done():
        return Answer(problem="The LLM is still thinking.")
    return asked.result() if asked else Answer()


def answer(context: Context) -> Answer:
    return by_now(llm_answer(context))


def grid_of(shown: Round) -> grid.Grid:
    return grid.Grid(
        "results",
        shown.id,
        [grid.Section(shown.pool)],
        shown.marks,
        grid.Target(shown.profile_uid, shown.id),
        shown.collection_id,
        summary=shown.verdict,
        next_label="Next batch",
        image_actions=[] if shown.kind is Kind.BLIND else [why.WHY, MORE_LIKE_THIS],
    )


def grid_after(view: str, search: Search, asked: Future[Answer] | None) -> grid.Grid:
    """Called outside any run of the page."""
    context, shown = Context(search), rounds.find(place.round_id(view))
    if not (shown and search_bar.shows(shown, context)):
        raise BeholderError("The search has changed.")
    return grid_of(searching.batch(context, by_now(asked), rounds.with_todays_marks(shown)))


def round_to_show(context: Context, shown: Round | None, request: grid.Request | None) -> Round:
    wanted = st.session_state.pop("wanted", None)
    if wanted == "blind":
        return searching.blind(context, answer(context))
    if shown and search_bar.shows(shown, context) and shown.stage is context.search.stage:
        if request and request.action == "next":
            return searching.batch(context, answer(context), after=shown)
        if not wanted:
            return shown
    return searching.batch(context, answer(context))


@st.cache_data(max_entries=100, show_spinner=False)
def plateau_notice(round_id: int, _context: Context) -> str | None:
    return personal.plateau_notice(_context)


def steering_line(context: Context, shown: Round) -> None:
    said, used = answer(context), shown.rankings[-1]
    marks = len(context.profile.marks) if context.profile else 0
    notes = [
        f"Your profile has {counted(marks, 'mark')}." if used.uses_profile else "Not steered.",
        names.key(shown.query) != names.key(shown.concept) and f'Searching as "{shown.query}".',
        shown.kind is Kind.TEACH and "These are the images that it would learn most from.",
        used.settings["group"]
        and f"It starts from {counted(len(used.settings['group']), 'other user')}.",
        used.stage is Stage.PERSONAL and plateau_notice(shown.id, context),
        used.sae and f"SAE: {used.sae}.",
        said.notice,
        searching.length_notice(context),
        context.collection.pending and "The collection is not fully indexed yet.",
    ]
    with st.container(horizontal=True, vertical_alignment="center", width="content"):
        st.caption(plain(" ".join(note for note in notes if note)), width="content")
        if used.stage.uses_attributes:
            if not (asked := search_bar.llm_answer(context)).done():
                waiting.rerun_when_done(asked)
            elif used.attributes != ranking.attributes_in_force(context, asked.result()):
                st.button(
                    "Rank again with the new attributes",
                    icon=":material/refresh:",
                    on_click=want,
                    args=["batch"],
                )


def earlier_rounds(shown: Round) -> None:
    where = {"session_id": shown.session_id, "profile_id": shown.profile_id}
    badges = [
        f":{'violet' if each.kind is Kind.BLIND else 'gray'}-badge[{each.headline}]"
        for each in reversed(rounds.latest((Kind.FIND, Kind.BLIND), ROUNDS_IN_VIEW, **where))
        if each.is_scored and each.id != shown.id and (each.kind is Kind.FIND or each.is_complete)
    ]
    if badges:
        st.markdown("P@10 in earlier rounds: " + " ".join(badges), width="content")


@st.fragment
def results(user: str, search: Search) -> None:
    place.catch_up(Kind.FIND, grid.moved_to("results"))
    last = place.restore(user, KINDS)
    request = grid.request("results", last and last.id)
    if request and request.image and request.action == MORE_LIKE_THIS:
        search_bar.start_from(user, request.image)
        st.rerun()
    with waiting.progress() as report:
        context = Context(search, report)
        shown = round_to_show(context, last, request)
    place.keep(Kind.FIND, shown)
    with st.container(
        horizontal=True, vertical_alignment="center", horizontal_alignment="distribute"
    ):
        steering_line(context, shown)
        earlier_rounds(shown)
    asked = llm_answer(context)
    grid_of(shown).show(after=lambda view: grid_after(view, search, asked))
    why.explain_if_asked(search, request)
    if not shown.pool:
        st.info(
            "You have marked or passed over every image. Next batch brings back the unmarked ones."
        )


user = place.require_user()
results(user, settings(user, place.restore(user, KINDS)))

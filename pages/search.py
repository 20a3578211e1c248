"""Type a concept, tune its attributes, mark results, and watch P@k rise."""

from concurrent.futures import Future
from functools import partial

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from beholder.core import names
from beholder.core.attributes.attribute import overlay
from beholder.core.errors import BeholderError
from beholder.core.learning.mode import Mode
from beholder.core.learning.stage import DEFAULT_STAGE, Stage
from beholder.core.names import counted
from beholder.core.workflows.profiles import examples, personal
from beholder.core.workflows.search import flow, new_rounds
from beholder.core.workflows.search.context import Context, Search
from beholder.core.workflows.search.flow import Wish
from beholder.core.workflows.search.suggestions import Suggested
from beholder.core.workflows.sessions import rounds
from beholder.core.workflows.sessions.rounds import Kind, Round
from beholder.pages.concept.attributes import attribute_editor
from beholder.pages.controls import actions, pickers, waiting
from beholder.pages.controls.actions import Action
from beholder.pages.controls.text import plain
from beholder.pages.frame import place
from beholder.pages.grid import grid
from beholder.pages.searching import position, search_bar, why, wording
from beholder.pages.searching.search_bar import want
from beholder.pages.server.served import home

KINDS = (Kind.FIND, Kind.TEACH, Kind.BLIND)
MORE_LIKE_THIS = "More like this"
ROUNDS_IN_VIEW = 10


def settings(user: str, restored: Round | None) -> tuple[Search, DeltaGenerator, DeltaGenerator]:
    """The search, and two places in its toolbar for what depends on the round."""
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
            disabled=len(stage.modes) == 1,
            label_visibility="collapsed",
            persist_state="session",
        )
        mode = Mode(st.session_state.mode) if Mode.TEACH in stage.modes else Mode.FIND
        pickers.pick_fixed(
            "Stage",
            Stage,
            lambda stage: f"Stage {stage.title}",
            key="stage",
            label_visibility="collapsed",
            width=220,
            persist_state="session",
        )
        with st.popover("Options", icon=":material/settings:"):
            query = search_bar.query_field(user, concept)
            model = search_bar.model_picker(collection)
            search_bar.group_switch(user, concept)
        tuning = st.container(width="content")
        actions.view_button(
            "blind",
            "Blind check",
            lambda: want(Wish.BLIND_CHECK),
            icon=":material/balance:",
            help="Mark a shuffle of this stage's top ten and stage 1's, to see your gain.",
            disabled=stage is Stage.BASELINE,
        )
        st.space("stretch")
        saving = st.container(width="content")
    if st.session_state.setdefault("mode shown", mode) != mode:
        st.session_state["mode shown"] = mode
        want(Wish.RANK_AGAIN)
    return Search(collection.name, query, user, concept, stage, model, mode=mode), tuning, saving


def attributes(search: Search, shown: Round) -> None:
    """Those of the ranking on screen, with the user's changes since."""
    used, profile = shown.rankings[-1], Context(home(), search).own_profile
    tune = st.popover(
        "Attributes",
        icon=":material/tune:",
        key="tune",
        on_change="rerun",
        disabled=not used.stage.uses_attributes,
    )
    if tune.open and used.stage.uses_attributes:
        with tune, st.container(width=680):
            attribute_editor(profile, overlay(used.attributes, profile.edits))
            if (
                asked := search_bar.llm_answer(Context(home(), search))
            ).done() and asked.result().id:
                actions.view_button("llm", "Ask the LLM again", search_bar.ask_again)


def llm_answer(context: Context) -> Future[Suggested] | None:
    return search_bar.llm_answer(context) if context.search.stage.uses_attributes else None


def grid_of(shown: Round) -> grid.Grid:
    return grid.Grid(
        "results",
        shown.id,
        [grid.Section(shown.pool)],
        shown.marks,
        grid.Target(shown.profile_uid, shown.id),
        shown.collection_id,
        summary=wording.verdict(shown),
        next_label="Next batch",
        takes_keys=True,
        image_actions=[] if shown.kind is Kind.BLIND else [why.WHY, MORE_LIKE_THIS],
    )


def grid_after(view: str, search: Search, asked: Future[Suggested] | None) -> grid.Grid:
    """Called outside any run of the page."""
    context, shown = Context(home(), search), rounds.find(home(), pickers.number(view) or 0)
    if not (shown and flow.is_of_search(shown, context)):
        raise BeholderError("The search has changed.")
    return grid_of(flow.search_round(context, rounds.with_todays_marks(shown), Wish.NEXT, asked))


@st.cache_data(max_entries=100, show_spinner=False)
def plateau_notice(round_id: int, _context: Context) -> str | None:
    return personal.plateau_notice(_context)


def steering_line(context: Context, shown: Round) -> None:
    asked, used = llm_answer(context), shown.rankings[-1]
    marks = len(context.profile.marks) if context.profile else 0
    notes = [
        f"Your profile has {counted(marks, 'mark')}." if used.uses_profile else "Not steered.",
        names.key(shown.query) != names.key(shown.concept) and f'Searching as "{shown.query}".',
        shown.kind is Kind.TEACH and "These are the images that it would learn most from.",
        used.settings.group
        and f"It starts from {counted(len(used.settings.group), 'other user')}.",
        used.stage.is_probabilistic and plateau_notice(shown.id, context),
        used.sae and f"SAE: {used.sae}.",
        asked and search_bar.attributes_notice(used, asked),
        new_rounds.query_notice(context),
        context.collection.pending and "The collection is not fully indexed yet.",
    ]
    with st.container(horizontal=True, vertical_alignment="center", width="content"):
        st.caption(plain(" ".join(note for note in notes if note)), width="content")
        if asked and not asked.done():
            waiting.rerun_when_done(asked)
        elif asked and flow.is_outdated(used, context, asked):
            label = "Rank again with the new attributes"
            actions.view_button(
                "again", label, lambda: want(Wish.RANK_AGAIN), icon=":material/refresh:"
            )


def earlier_rounds(shown: Round) -> None:
    """Not beside a blind check: a mark that moved one would tell whose image that was."""
    if shown.kind is Kind.BLIND and not shown.is_complete:
        return
    where = {"session_id": shown.session_id, "profile_id": shown.profile_id}
    badges = [
        f":{'violet' if each.kind is Kind.BLIND else 'gray'}-badge[{wording.headline(each)}]"
        for each in reversed(
            rounds.latest(home(), (Kind.FIND, Kind.BLIND), ROUNDS_IN_VIEW, **where)
        )
        if each.scored and each.id != shown.id and (each.kind is Kind.FIND or each.is_complete)
    ]
    if badges:
        st.markdown("P@10 in earlier rounds: " + " ".join(badges), width="content")


@actions.fragment
def results(user: str, search: Search) -> None:
    if position.has_lost_concept():
        st.rerun()
    position.catch_up(Kind.FIND, grid.moved_to("results"))
    last = position.restore(user, KINDS)
    request = grid.request("results", last and last.id)
    if request and request.image and request.action == MORE_LIKE_THIS:
        start = partial(examples.start, home(), user, request.image)
        Action("more like this", request.image).run(start, search_bar.open_example)
    with waiting.progress() as report:
        context = Context(home(), search, report)
        asked, wish = llm_answer(context), st.session_state.pop("wish", None)
        wish = wish or (Wish.NEXT if request and request.action == "next" else None)
        shown = flow.search_round(context, last, wish, asked)
    position.keep(Kind.FIND, shown)
    with st.container(
        horizontal=True, vertical_alignment="center", horizontal_alignment="distribute"
    ):
        steering_line(context, shown)
        earlier_rounds(shown)
    grid_of(shown).show(after=lambda view: grid_after(view, search, asked))
    why.explain_if_asked(search, shown, request)
    if not shown.pool:
        st.info(
            "You have marked or passed over every image. Next batch brings back the unmarked ones."
        )


user = place.require_user()
search, tuning, saving = settings(user, position.restore(user, KINDS))
results(user, search)
if on_screen := position.restore(user, KINDS):
    with tuning:
        attributes(search, on_screen)
with saving:
    search_bar.save_session(user)

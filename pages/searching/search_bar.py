"""The top of the Search and Compare pages."""

from concurrent.futures import Future
from functools import partial

import streamlit as st

from beholder.core import limits, names
from beholder.core.attributes.attribute import Source
from beholder.core.encoders.models import Model
from beholder.core.errors import BeholderError
from beholder.core.images.folders import SUFFIXES
from beholder.core.names import counted
from beholder.core.workflows.collections.collections import Collection
from beholder.core.workflows.profiles import examples, profiles
from beholder.core.workflows.search import suggestions
from beholder.core.workflows.search.context import Context
from beholder.core.workflows.search.flow import Wish
from beholder.core.workflows.search.ranking import Ranking
from beholder.core.workflows.search.suggestions import Suggested
from beholder.core.workflows.sessions import sessions
from beholder.pages.controls import actions, pickers
from beholder.pages.controls.actions import Action
from beholder.pages.controls.text import plain
from beholder.pages.frame import entry, place
from beholder.pages.searching import position
from beholder.pages.server.served import home

EXAMPLES = (
    *("a guilty dog", "a golden retriever", "a dog looking aggressive", "a dog looking nervous"),
    *("a person looking guilty", "a person looking sad", "a person looking tired"),
    *("a person looking confident", "a peaceful scene"),
)


def search_bar(user: str) -> tuple[str, Collection]:
    """The concept and the collection. Without a concept, the page ends with suggestions."""
    position.leave_lost_concept()
    with st.container(horizontal=True, vertical_alignment="center"):
        concept = st.text_input(
            "What are you looking for?",
            key="concept",
            placeholder="What are you looking for?",
            icon=":material/search:",
            max_chars=limits.PHRASE_CHARACTERS,
            label_visibility="collapsed",
            persist_state="session",
        )
        _example_upload(user, concept.strip())
        collection = place.collection_picker()
        place.user_picker()
    if not concept.strip():
        st.write("Describe what you are after, mark the results, and each batch gets closer to it.")
        _offer("Go on with one of your concepts", profiles.taught(home(), user))
        _offer("Try an example", {example: example for example in EXAMPLES})
        st.stop()
    return concept, collection


def query_field(user: str, concept: str) -> str:
    """The query: the concept itself, or other words for it."""
    words = st.session_state.setdefault("words", {})
    usual = profiles.query_for(home(), user, concept)
    query = words.get((user, concept), usual)
    typed = st.text_input(
        "Search this concept in other words",
        "" if names.key(query) == names.key(usual) else query,
        key=f"words {user} {concept}",
        placeholder=usual,
        help="The marks still go to the same concept.",
    )
    words[user, concept] = typed.strip() or usual
    return str(words[user, concept])


def model_picker(collection: Collection) -> Model | None:
    if len(collection.models) == 1:
        return None
    return pickers.pick_fixed(
        "Model",
        [None, *collection.models],
        lambda model: model.spec.title if model else "All that the stage can use",
    )


def llm_answer(context: Context, uses_profile: bool = True) -> Future[Suggested]:
    """Asked once a search, so that attributes hold still while they are tuned."""
    asked: dict[object, Future[Suggested]] = st.session_state.setdefault("answers", {})
    key = (context.search.user, context.search.concept_name, context.search.query, uses_profile)
    if key not in asked:
        asked[key] = suggestions.ask(context, uses_profile)
    return asked[key]


def ask_again() -> None:
    st.session_state.pop("answers", None)


def attributes_notice(ranking: Ranking, asked: Future[Suggested]) -> str | None:
    """Says where the ranking's own attributes came from, if not from the LLM."""
    if not any(each.source is Source.OFFLINE for each in ranking.attributes):
        return None
    why = asked.result().problem if asked.done() else "The LLM is still thinking."
    return f"{why or ''} Using offline attributes."


def want(wish: Wish) -> None:
    """Asks the Search page for a new round."""
    st.session_state.wish = wish


def save_session(user: str) -> None:
    """Drawn after the round, which may be what opens the session."""
    if (session := sessions.current(home(), user)) is None:
        return
    save = Action("save session", session.id, (session.name, session.notes))

    def closed(_: None) -> None:
        actions.confirm("Saved. You will find it on the Sessions page.")
        position.forget()
        ask_again()
        st.session_state.concept = ""

    with save.popover("Save session", icon=":material/bookmark:"), save.form():
        st.caption("Your marks are already stored. This names the session and closes it.")
        name = st.text_input("Name", session.name, key=f"{save.key} name")
        notes = st.text_area("Notes", session.notes, key=f"{save.key} notes")
        save.button(
            "Save and close",
            lambda: sessions.save(home(), session.id, name, notes),
            closed,
            type="primary",
        )


def open_example(concept: str) -> None:
    position.go_to(concept, concept)


def group_switch(user: str, concept: str) -> None:
    if not entry.admit().is_owner:  # A labeller's results rest on their own marks alone.
        return
    profile, others = (
        profiles.find(home(), user, concept),
        len(profiles.others(home(), user, concept)),
    )
    is_on = bool(profile and profile.uses_group)
    st.toggle(
        f"Start from the group ({counted(others, 'other user')})",
        help="Stage 7 begins from their marks, and leans to those who agree with you.",
        disabled=not (others or is_on),
        **Action("choose group", (user, concept)).on_change(
            is_on,
            lambda on: profiles.choose_group(home(), user, concept, on),
            lambda _: want(Wish.RANK_AGAIN),
        ),
    )


def _example_upload(user: str, concept: str) -> None:
    use = Action("use example", (user, concept))

    def kept() -> tuple[str, str]:
        if upload is None:
            raise BeholderError("Choose an image first.")
        return examples.keep_upload(home(), upload.name, upload.getvalue()), upload.name

    with use.popover("Example", icon=":material/add_photo_alternate:"):
        upload = st.file_uploader("An image of what you mean", list(SUFFIXES), key=use.key)
        use.button(
            "Start a concept from it",
            lambda: examples.start(home(), user, *kept()),
            open_example,
            disabled=not upload,
            type="primary",
        )
        use.button(
            "Add it to this concept",
            lambda: examples.join(home(), user, concept, kept()[0]),
            lambda _: want(Wish.RANK_AGAIN),
            disabled=not (upload and concept),
        )


def _offer(title: str, queries: dict[str, str]) -> None:
    if queries:
        st.caption(title)
        with st.container(horizontal=True):
            for concept, query in list(queries.items())[:20]:
                actions.view_button(title, plain(concept), partial(position.go_to, concept, query))

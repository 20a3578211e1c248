"""The top of the Search and Compare pages."""

from concurrent.futures import Future

import streamlit as st

from core import limits, names
from core.embedding.models import Model
from core.workflows import profiles, sessions, suggestions
from core.workflows.collections import Collection
from core.workflows.rounds import Round
from core.workflows.search import Context
from core.workflows.suggestions import Answer
from pages.widgets import place
from pages.widgets.text import plain

EXAMPLES = (
    *("a guilty dog", "a golden retriever", "a dog looking aggressive", "a dog looking nervous"),
    *("a person looking guilty", "a person looking sad", "a person looking tired"),
    *("a person looking confident", "a peaceful scene"),
)


def search_bar(user: str) -> tuple[str, Collection]:
    """The concept and the collection. Without a concept, the page ends with suggestions."""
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
        collection = place.collection_picker()
        place.user_picker()
    if not concept.strip():
        st.write("Describe what you are after, mark the results, and each batch gets closer to it.")
        _offer("Go on with one of your concepts", profiles.taught(user))
        _offer("Try an example", {example: example for example in EXAMPLES})
        st.stop()
    return concept, collection


def wording(user: str, concept: str) -> str:
    """The query: the concept itself, or other words for it."""
    words = st.session_state.setdefault("words", {})
    query = words.get(concept) or profiles.taught(user).get(concept, concept)
    typed = st.text_input(
        "Search this concept in other words",
        "" if names.key(query) == names.key(concept) else query,
        key=f"words_for_{concept}",
        placeholder=concept,
        help="The marks still go to the same concept.",
    )
    words[concept] = typed.strip() or concept
    return str(words[concept])


def model_picker(collection: Collection) -> Model | None:
    if len(collection.models) == 1:
        return None
    return st.selectbox(
        "Model",
        [None, *collection.models],
        format_func=lambda model: model.spec.title if model else "All that the stage can use",
    )


def shows(shown: Round, context: Context) -> bool:
    """Whether the round is one of this search."""
    search = context.search
    return (
        context.profile is not None
        and (shown.profile_id, shown.query) == (context.profile.id, search.query)
        and shown.collection_id == context.collection.id
        and shown.rankings[0].models[0] is context.models[0]
    )


def llm_answer(context: Context, uses_profile: bool = True) -> Future[Answer]:
    """Asked once a search, so that attributes hold still while they are tuned."""
    asked: dict[object, Future[Answer]] = st.session_state.setdefault("answers", {})
    key = (context.search.user, context.search.concept_name, context.search.query, uses_profile)
    if key not in asked:
        asked[key] = suggestions.ask(context, uses_profile)
    return asked[key]


def ask_again() -> None:
    st.session_state.pop("answers", None)


def save_session(user: str) -> None:
    with st.popover("Save session", icon=":material/bookmark:"):
        session = sessions.current(user)
        st.caption("Your marks are already stored. This names the session and closes it.")
        with st.form("save_session", border=False, clear_on_submit=True):
            st.text_input("Name", session.name if session else "", key="session_name")
            st.text_area("Notes", session.notes if session else "", key="session_notes")
            st.form_submit_button("Save and close", type="primary", on_click=_save, args=[user])


def _save(user: str) -> None:
    if session := sessions.current(user):
        sessions.save(session.id, st.session_state.session_name, st.session_state.session_notes)
        st.toast("Saved. You will find it on the Sessions page.", icon=":material/check:")
    place.forget()
    ask_again()
    st.session_state.concept = ""


def _offer(title: str, queries: dict[str, str]) -> None:
    if queries:
        st.caption(title)
        with st.container(horizontal=True):
            for concept, query in list(queries.items())[:20]:
                st.button(
                    plain(concept),
                    f"{title} {concept}",
                    on_click=place.go_to,
                    args=(concept, query),
                )

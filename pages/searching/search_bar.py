"""The top of the Search and Compare pages."""

from concurrent.futures import Future

import streamlit as st

from core import limits, names
from core.embedding.models import Model
from core.images.folders import SUFFIXES
from core.names import counted
from core.workflows import examples, profiles, sessions, suggestions
from core.workflows.collections import Collection
from core.workflows.rounds import Round
from core.workflows.search import Context
from core.workflows.suggestions import Answer
from pages.controls.text import plain
from pages.frame import entry, place

EXAMPLES = (
    *("a guilty dog", "a golden retriever", "a dog looking aggressive", "a dog looking nervous"),
    *("a person looking guilty", "a person looking sad", "a person looking tired"),
    *("a person looking confident", "a peaceful scene"),
)


def search_bar(user: str) -> tuple[str, Collection]:
    """The concept and the collection. Without a concept, the page ends with suggestions."""
    if "going_to" in st.session_state:  # A widget's value can only be set before it is drawn.
        place.go_to(*st.session_state.pop("going_to"))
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
        _offer("Go on with one of your concepts", profiles.taught(user))
        _offer("Try an example", {example: example for example in EXAMPLES})
        st.stop()
    return concept, collection


def wording(user: str, concept: str) -> str:
    """The query: the concept itself, or other words for it."""
    words = st.session_state.setdefault("words", {})
    usual = profiles.query_for(user, concept)
    query = words.get(concept, usual)
    typed = st.text_input(
        "Search this concept in other words",
        "" if names.key(query) == names.key(usual) else query,
        key=f"words {user} {concept}",
        placeholder=usual,
        help="The marks still go to the same concept.",
    )
    words[concept] = typed.strip() or usual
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
        and shown.rankings[-1].models == context.models_for(shown.stage)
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


def start_from(user: str, image: str, file: str | None = None) -> None:
    """Goes to a new concept that has this image in the place of words."""
    concept = examples.start(user, image, file)
    st.session_state.going_to = (concept, concept)


def _example_upload(user: str, concept: str) -> None:
    key = f"example {st.session_state.setdefault('examples_taken', 0)}"
    with st.popover("Example", icon=":material/add_photo_alternate:", key=f"{key} open"):
        upload = st.file_uploader("An image of what you mean", list(SUFFIXES), key=key)
        starts = st.button("Start a concept from it", disabled=not upload, type="primary")
        joins = st.button("Add it to this concept", disabled=not (upload and concept))
        if upload and (starts or joins):
            image = examples.keep_upload(upload.name, upload.getvalue())
            if starts:
                start_from(user, image, upload.name)
            else:
                examples.join(user, concept, image)
                st.session_state.wanted = "batch"
            st.session_state.examples_taken += 1
            st.rerun()


def group_switch(user: str, concept: str) -> None:
    if not entry.admit().is_owner:  # A labeller's results rest on their own marks alone.
        return
    profile, others = profiles.find(user, concept), len(profiles.others(user, concept))
    is_on = bool(profile and profile.uses_group)

    def switch() -> None:
        profiles.choose_group(user, concept, not is_on)
        st.session_state.wanted = "batch"

    st.toggle(
        f"Start from the group ({counted(others, 'other user')})",
        is_on,
        help="Stage 7 begins from their marks, and leans to those who agree with you.",
        key=f"group {user} {concept} {is_on}",
        disabled=not (others or is_on),
        on_change=switch,
    )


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

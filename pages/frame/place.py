"""Where a person is: who, in which collection, at which round. The URL keeps it over a reload."""

from collections.abc import Sequence

import streamlit as st

from core.workflows import collections, profiles, rounds, sessions
from core.workflows.collections import Collection
from core.workflows.rounds import Kind, Round
from core.workflows.searching import BATCH
from pages.controls.errors import errors_here
from pages.frame import entry

state = st.session_state


def known_user() -> str | None:
    """Who is here, if that is beyond doubt. It is also the page's access check."""
    if labeller := entry.admit().labeller:
        state.who = labeller
    elif "who" not in state:
        users = profiles.user_names()
        asked = st.query_params.get("user", users[0] if len(users) == 1 else None)
        state.who = asked if asked in users else None
    if state.who:
        publish("user", state.who)
    return state.who


def require_user() -> str:
    """Asks first, if need be: marks must not land in someone else's profile."""
    if user := known_user():
        return user
    st.header("Who is searching?", anchor=False)
    st.write("Your marks are kept under your name, apart from everyone else's.")
    if users := profiles.user_names():
        st.selectbox(
            "I have been here before",
            users,
            None,
            key="returning",
            width=360,
            on_change=_become,
            args=["returning"],
        )
    with st.form("newcomer", border=False, width=360):
        st.text_input("Your name", key="newcomer_name")
        st.form_submit_button("Start", type="primary", on_click=_become, args=["newcomer_name"])
    st.stop()


def user_picker() -> None:
    if not entry.admit().is_owner:
        st.text(state.who)
        return
    state.picked_user = state.who
    st.selectbox(
        "User",
        profiles.user_names(),
        key="picked_user",
        on_change=_become,
        args=["picked_user"],
        accept_new_options=True,
        placeholder="Pick or type a name",
        label_visibility="collapsed",
        help="Type a new name to add a user.",
        width=170,
    )


def collection_picker() -> Collection:
    ready = {each.name: each for each in collections.every() if each.images}
    if not ready:
        st.info("Add some images on the Collections page first.")
        st.stop()
    if state.get("collection") not in ready:
        asked = st.query_params.get("collection")
        state.collection = asked if asked in ready else list(ready)[-1]
    name = st.selectbox(
        "Collection",
        list(ready),
        key="collection",
        label_visibility="collapsed",
        width=210,
        persist_state="session",
    )
    publish("collection", name if len(ready) > 1 else None)
    return ready[name]


def restore(user: str, kinds: Sequence[Kind]) -> Round | None:
    """The round that this page last showed: in this tab, by the URL, or in the open session."""
    if _slot(kinds[0]) in state:
        found = rounds.find(state[_slot(kinds[0])] or 0)
        found = found and rounds.with_todays_marks(found)
    else:
        asked, session = st.query_params.get("round", ""), sessions.current(user)
        found = rounds.find(round_id(asked))
        if session and not found:
            latest = rounds.latest(kinds, 1, session_id=session.id)
            # A long list was asked for on the command line.
            found = next((r for r in latest if len(r.rankings[0].images) <= BATCH), None)
        if found and found.user == user and "concept" not in state:
            go_to(found.concept, found.query, found.collection)
        found = found if found and found.is_open else None
    return found if found and found.user == user and found.kind in kinds else None


def keep(page: Kind, shown: Round | None) -> None:
    state[_slot(page)] = shown and shown.id
    publish("round", str(shown.id) if shown else None)


def catch_up(page: Kind, view: str | None) -> None:
    """With a round that the browser has gone on to by itself."""
    is_news, state.caught_up = view != state.get("caught_up"), view
    if view and is_news and state.get(_slot(page)):
        state[_slot(page)] = max(state[_slot(page)], round_id(view))


def round_id(sent: str) -> int:
    return int(sent) if sent.isdecimal() and len(sent) < 10 else 0


def go_to(concept: str, query: str, collection: str | None = None) -> None:
    """Fills in the search that the Search and Compare pages share."""
    state.concept = concept
    state.words = {concept: query}
    if collection:
        state.collection = collection


def forget() -> None:
    """Leaves the Search and Compare pages to find their place anew."""
    for name in ("concept", "words", "stage", "mode", *map(_slot, Kind)):
        state.pop(name, None)
    publish("round", None)


def become(user: str) -> None:
    state.who = profiles.add_user(user)
    state.pop("words", None)


def _become(key: str) -> None:
    with errors_here():
        if state[key]:
            become(state[key])


def _slot(page: Kind) -> str:
    return f"round_of_{page}"


def publish(name: str, value: str | None) -> None:
    if value is None:
        st.query_params.pop(name, None)
    elif st.query_params.get(name) != value:
        st.query_params[name] = value

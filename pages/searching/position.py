"""Which search and round the Search and Compare pages are at. The URL keeps it over a reload."""

from collections.abc import Sequence

import streamlit as st

from beholder.core.workflows.profiles import profiles
from beholder.core.workflows.search import flow
from beholder.core.workflows.sessions import rounds
from beholder.core.workflows.sessions.rounds import Kind, Round
from beholder.pages.controls import pickers
from beholder.pages.controls.text import plain
from beholder.pages.frame import place
from beholder.pages.server.served import home

state = st.session_state


def restore(user: str, kinds: Sequence[Kind]) -> Round | None:
    """The round that this page last showed: in this tab, by the URL, or in the open session."""
    if _slot(kinds[0]) in state:
        found = rounds.find(home(), state[_slot(kinds[0])] or 0)
        found = found and rounds.with_todays_marks(found)
    else:
        found = rounds.find(home(), pickers.number(st.query_params.get("round", "")) or 0)
        found = found or flow.last_shown(home(), user, kinds)
        if found and found.user == user and "concept" not in state:
            go_to(found.concept, found.query)
            if found.is_open and not place.chosen_collection():
                pickers.choose("collection", found.collection_id, found.collection)
        found = found if found and found.is_open else None
    return found if found and found.user == user and found.kind in kinds else None


def keep(page: Kind, shown: Round) -> None:
    state[_slot(page)] = shown.id
    state.profile_shown = (shown.user, state.get("concept", ""), shown.profile_id)
    pickers.publish("round", shown.id)


def catch_up(page: Kind, view: str | None) -> None:
    """Follows the browser to a round that it has gone on to by itself."""
    is_news, state.caught_up = view != state.get("caught_up"), view
    if view and is_news and state.get(_slot(page)):
        state[_slot(page)] = pickers.number(view)


def has_lost_concept() -> bool:
    """Whether the concept on screen has been deleted, or merged into another, elsewhere."""
    user, concept, profile_id = state.get("profile_shown", (None, None, None))
    if (user, concept) != (pickers.chosen("user"), state.get("concept")) or not concept:
        return False
    return profiles.id_of(home(), user, concept) != profile_id


def leave_lost_concept() -> None:
    """Says what became of it, where searching on would silently start it anew."""
    if has_lost_concept():
        user, concept, _ = state.profile_shown
        heir = profiles.find(home(), user, concept)
        forget()
        go_to(heir.name, heir.query) if heir else go_to("", "")
        fate = f'is now part of "{heir.name}"' if heir else "was deleted, and takes no more marks"
        st.warning(plain(f'"{concept}" {fate}.'), icon=":material/warning:")


def go_to(concept: str, query: str) -> None:
    """Fills in the search that the Search and Compare pages share."""
    state.concept = concept
    state.words = {(pickers.chosen("user"), concept): query}


def forget() -> None:
    """Leaves the Search and Compare pages to find their place anew."""
    for name in ("concept", "words", "profile_shown", "stage", "mode", *map(_slot, Kind)):
        state.pop(name, None)
    pickers.publish("round", None)


def _slot(page: Kind) -> str:
    return f"round_of_{page}"

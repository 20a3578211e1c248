"""Which search and round the Search and Compare pages are at. The URL keeps it over a reload."""

from collections.abc import Sequence

import streamlit as st

from beholder.core.workflows.search import flow
from beholder.core.workflows.sessions import rounds
from beholder.core.workflows.sessions.rounds import Kind, Round
from beholder.pages.controls import pickers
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
    pickers.publish("round", shown.id)


def catch_up(page: Kind, view: str | None) -> None:
    """Follows the browser to a round that it has gone on to by itself."""
    is_news, state.caught_up = view != state.get("caught_up"), view
    if view and is_news and state.get(_slot(page)):
        state[_slot(page)] = pickers.number(view)


def go_to(concept: str, query: str) -> None:
    """Fills in the search that the Search and Compare pages share."""
    state.concept = concept
    state.words = {(pickers.chosen("user"), concept): query}


def forget() -> None:
    """Leaves the Search and Compare pages to find their place anew."""
    for name in ("concept", "words", "stage", "mode", *map(_slot, Kind)):
        state.pop(name, None)
    pickers.publish("round", None)


def _slot(page: Kind) -> str:
    return f"round_of_{page}"

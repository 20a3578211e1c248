"""The access check that every page starts with, and what depends on who passed it."""

import html
import json
from collections.abc import Callable

import streamlit as st

from core.workflows.home import home
from pages.server import access, offers
from pages.server.access import Visitor


def visitor() -> Visitor | None:
    return access.visitor(st.context.cookies)


def admit(owner_only: bool = False) -> Visitor:
    found = visitor()
    if found is None or (owner_only and not found.is_owner):
        st.error("This page is not open to you.")
        st.stop()
    return found


def address() -> str:
    """What links to the app start with."""
    return home().settings.public_url or str(st.context.url).rpartition("/")[0]


def go(path: str) -> None:
    """Only a request of the browser's own can take a cookie."""
    st.html(f"<script>location.replace({json.dumps(path)})</script>", unsafe_allow_javascript=True)


def download(label: str, name: str, content: Callable[[], bytes]) -> None:
    """For this visitor alone. `name` is the program's, never a user's."""
    tokens = st.session_state.setdefault("downloads", {})
    tokens[name] = offers.downloads.make(admit(), (name, content), tokens.get(name))
    link = f'<a class="beholder-download" href="beholder/downloads/{tokens[name]}" download>'
    st.html(f"{link}{html.escape(label)}</a>", width="content")


def shortcut(key: str, answer: Callable[[str], object]) -> str:
    """An address at which this visitor's browser can call `answer`."""
    tokens = st.session_state.setdefault("shortcuts", {})
    tokens[key] = offers.shortcuts.make(admit(), answer, tokens.get(key))
    return f"beholder/shortcuts/{tokens[key]}"

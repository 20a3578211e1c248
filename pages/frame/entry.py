"""The access check that every page starts with, and what depends on who passed it."""

import html
import json
from collections.abc import Callable
from urllib.parse import urlsplit

import streamlit as st

from beholder.pages.server import access, offers
from beholder.pages.server.access import Visitor
from beholder.pages.server.offers import Offer, Offers
from beholder.pages.server.served import home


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
    own = urlsplit(str(st.context.url))
    base = st.get_option("server.baseUrlPath").strip("/")
    return (home().settings.public_url or f"{own.scheme}://{own.netloc}/{base}").rstrip("/")


def go(path: str) -> None:
    """Only a request of the browser's own can take a cookie."""
    script(f"location.replace({json.dumps(path)})")


def script(source: str) -> None:
    with st.container(key=f"script {hash(source)}"):
        st.html(f"<script>{source}</script>", unsafe_allow_javascript=True)


def download(label: str, name: str, content: Callable[[], bytes]) -> None:
    """For this visitor alone. `name` is the program's, never a user's."""
    token = _offer(offers.downloads, name, (name, content))
    link = f'<a class="beholder-download" href="beholder/downloads/{token}" download>'
    st.html(f"{link}{html.escape(label)}</a>", width="content")


def shortcut(key: str, answer: Callable[[str], object]) -> str:
    """An address at which this visitor's browser can call `answer`."""
    return f"beholder/shortcuts/{_offer(offers.shortcuts, key, answer)}"


def _offer(kind: Offers[Offer], name: str, offer: Offer) -> str:
    """A tab keeps one token for each name, so its offers do not pile up."""
    tokens = st.session_state.setdefault("offers", {})
    tokens[name] = token = kind.make(admit(), offer, tokens.get(name))
    return token

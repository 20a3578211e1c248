"""The app: its pages, and what runs beside them."""

import threading
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path

import streamlit as st
from starlette.middleware import Middleware

from core.workflows import collections, embeddings, jobs
from pages.server.hosts import OwnHostsOnly
from pages.server.routes import ROUTES
from pages.widgets.errors import show_error

WIDGETS = Path(__file__).parent / "pages" / "widgets"
PAGES = {
    "search": "search",
    "compare": "view_week",
    "concepts": "lightbulb",
    "sessions": "history",
    "simulate": "monitoring",
    "collections": "photo_library",
}


def navigate() -> None:
    st.set_page_config(page_title="Beholder", page_icon=WIDGETS / "eye.svg", layout="wide")
    st.logo(WIDGETS / "logo.svg", size="large")
    st.html(WIDGETS / "app.css")
    pages = [
        st.Page(f"pages/{name}.py", title=name.title(), icon=f":material/{icon}:")
        for name, icon in PAGES.items()
    ]
    page = st.navigation(pages, position="top")
    if page.title in ("Search", "Compare") and not any(c.images for c in collections.every()):
        st.switch_page("pages/collections.py")
    page.run()


@asynccontextmanager
async def lifespan(app: st.App) -> AsyncIterator[None]:
    jobs.resume()
    threading.Thread(target=embeddings.warm_up, daemon=True).start()
    yield


app = st.App(
    navigate,
    lifespan=lifespan,
    routes=ROUTES,
    middleware=[Middleware(OwnHostsOnly)],
    on_script_error=show_error,
)

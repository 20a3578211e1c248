"""The app: its pages, and what runs beside them."""

import sys
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path

import streamlit as st
from starlette.middleware import Middleware
from streamlit.navigation.page import StreamlitPage

from beholder.core.errors import BeholderError
from beholder.core.workflows.collections import collections, jobs
from beholder.core.workflows.studies import address, lifecycle
from beholder.pages.controls import actions
from beholder.pages.controls.errors import show_error
from beholder.pages.frame import entry
from beholder.pages.server import access, process
from beholder.pages.server.hosts import OwnHostsOnly
from beholder.pages.server.routes import ROUTES
from beholder.pages.server.served import home
from beholder.pages.server.uploads import UploadsNeedAPass

FRAME = Path(__file__).parent / "pages" / "frame"
EVERYONES = {
    "search": "search",
    "compare": "view_week",
    "concepts": "lightbulb",
    "sessions": "history",
}
OWNERS = {
    "studies": "science",
    "analyzer": "troubleshoot",
    "simulate": "monitoring",
    "collections": "photo_library",
}


def navigate() -> None:
    st.set_page_config(page_title="Beholder", page_icon=FRAME / "eye.svg", layout="wide")
    st.logo(FRAME / "logo.svg", size="large")
    st.html(FRAME / "app.css")
    entry.script((FRAME / "app.js").read_text(encoding="utf-8"))
    page = chosen_page()
    with actions.page():
        page.run()


def chosen_page() -> StreamlitPage:
    visitor = entry.visitor()
    if "take_part" in st.query_params or visitor is None:
        only = "take_part" if "take_part" in st.query_params else "sign_in"
        # Under every page's address, or Streamlit would say that the page was not found.
        names = (*EVERYONES, *OWNERS, "people")
        pages = [st.Page(f"pages/{only}.py", title="Beholder", url_path=name) for name in names]
        return st.navigation(pages, position="hidden")
    process.warm_up()  # Not for participants, whose marks it would only hold up.
    icons = (
        EVERYONES
        | (OWNERS if visitor.is_owner else {})
        | ({"people": "key"} if access.is_guarded() else {})
    )
    pages = [
        st.Page(f"pages/{name}.py", title=name.title(), icon=f":material/{icon}:")
        for name, icon in icons.items()
    ]
    page = st.navigation(pages, position="top")
    needs_images = page.title in ("Search", "Compare") and not any(
        c.images for c in collections.every(home())
    )
    if visitor.is_owner and needs_images:
        st.switch_page("pages/collections.py")
    return page


@asynccontextmanager
async def lifespan(app: st.App) -> AsyncIterator[None]:
    process.tune()
    lifecycle.end_previews(home())
    jobs.resume(home())
    with address.announced(
        home(), st.get_option("server.address") or "::", st.get_option("server.port")
    ):
        yield


try:
    access.require_a_lock(st.get_option("server.address"))
    home().database(create=True)
except BeholderError as refusal:
    sys.exit(str(refusal))

app = st.App(
    navigate,
    lifespan=lifespan,
    routes=ROUTES,
    middleware=[Middleware(OwnHostsOnly), Middleware(UploadsNeedAPass)],
    on_script_error=show_error,
)

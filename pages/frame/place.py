"""Who is here, and in which collection. The URL keeps both over a reload."""

import streamlit as st

from beholder.core import names
from beholder.core.workflows.collections import collections
from beholder.core.workflows.collections.collections import Collection
from beholder.core.workflows.profiles import invitations, profiles
from beholder.pages.controls import pickers
from beholder.pages.controls.actions import Action
from beholder.pages.frame import entry
from beholder.pages.server import access
from beholder.pages.server.served import home


def known_user() -> str | None:
    """Who is here, if that is beyond doubt. It is also the page's access check."""
    if labeller := entry.admit().labeller:
        become(labeller)
    elif pickers.chosen("user") is None:
        users = profiles.user_names(home())
        is_alone = len(users) == 1 and not access.is_guarded() and not invitations.every(home())
        asked = names.key(st.query_params.get("user", users[0] if is_alone else ""))
        become(next((user for user in users if names.key(user) == asked), None))
    if user := pickers.chosen("user"):
        pickers.publish("user", user)
    return user


def require_user() -> str:
    """Asks first, if need be: marks must not land in someone else's profile."""
    if user := known_user():
        return user
    st.header("Who is searching?", anchor=False)
    st.write("Your marks are kept under your name, apart from everyone else's.")
    if users := profiles.user_names(home()):
        pickers.pick("I have been here before", {user: user for user in users}, "user", width=360)
    with Action("add user").form(width=360) as add:
        name = st.text_input("Your name", key=add.key)
        add.button("Start", lambda: profiles.add_user(home(), name), become, type="primary")
    st.stop()


def become(user: str | None) -> None:
    pickers.choose("user", user)


def user_picker() -> None:
    if labeller := entry.admit().labeller:
        st.text(labeller)
        return
    pickers.pick(
        "User",
        {user: user for user in [*profiles.user_names(home()), pickers.chosen("user")]},
        "user",
        on_new=lambda name: Action("add user").run(lambda: profiles.add_user(home(), name), become),
        placeholder="Pick or type a name",
        label_visibility="collapsed",
        help="Type a new name to add a user.",
        width=170,
    )


def chosen_collection() -> int | None:
    """The id of the collection that this tab has picked, or that its URL names."""
    pickers.follow_url(
        "collection", lambda name: found.id if (found := collections.find(home(), name)) else None
    )
    return pickers.chosen("collection")


def collection_picker() -> Collection:
    """Ends the page if there is no collection to show."""
    ready = {each.id: each for each in collections.every(home()) if each.images}
    if not ready:
        st.info("Add some images on the Collections page first.")
        st.stop()
    chosen = pickers.pick(
        "Collection",
        {each.id: each.name for each in ready.values()},
        "collection",
        chosen_collection() or max(ready),
        label_visibility="collapsed",
        width=210,
    )
    if chosen is None:
        st.stop()
    pickers.publish("collection", ready[chosen].name)
    return ready[chosen]

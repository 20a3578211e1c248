"""Invite labellers, and sign out."""

from functools import partial

import streamlit as st

from beholder.core.workflows.profiles import invitations
from beholder.pages.controls import actions
from beholder.pages.controls.actions import Action
from beholder.pages.frame import entry
from beholder.pages.server.served import home

visitor = entry.admit()
actions.view_button(
    "people", "Sign out", lambda: entry.go("beholder/leave"), icon=":material/logout:"
)
if visitor.is_owner:
    st.header("Labellers", anchor=False)
    st.write("A labeller can search every collection, and sees only their own marks and sessions.")
    with Action("invite labeller").form(width=360) as invite:
        name = st.text_input("A new or existing user's name", key=invite.key)
        invite.button("Make a link", lambda: invitations.invite(home(), name), type="primary")
    for each in invitations.every(home()):
        with st.container(horizontal=True, vertical_alignment="center"):
            st.text(each.user, width=160)
            st.code(f"{entry.address()}/beholder/enter/{each.token}", None)
            Action("revoke labeller", each.id).button(
                "Revoke", partial(invitations.revoke, home(), each)
            )

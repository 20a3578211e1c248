"""Invite labellers, and sign out."""

import streamlit as st

from core.workflows import invitations
from pages.controls.errors import errors_here
from pages.frame import entry

visitor = entry.admit()
if st.button("Sign out", icon=":material/logout:"):
    entry.go("beholder/leave")
if visitor.is_owner:
    st.header("Labellers", anchor=False)
    st.write("A labeller can search every collection, and sees only their own marks and sessions.")
    with st.form("invite", border=False, clear_on_submit=True, width=360), errors_here():
        name = st.text_input("A new or existing user's name")
        if st.form_submit_button("Make a link", type="primary"):
            invitations.invite(name)
    for user, token in invitations.every().items():
        with st.container(horizontal=True, vertical_alignment="center"):
            st.text(user, width=160)
            st.code(f"{entry.address().rstrip('/')}/beholder/enter/{token}", None)
            st.button("Revoke", f"revoke {user}", on_click=invitations.revoke, args=[user])

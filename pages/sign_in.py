"""The owner signs in. Labellers and participants come by their links."""

import streamlit as st

from beholder.pages.controls import actions
from beholder.pages.controls.actions import Action
from beholder.pages.frame import entry
from beholder.pages.server import access
from beholder.pages.server.served import home

settings = home().settings
st.header("Sign in", anchor=False)
st.write("If you were invited, open the link that you were sent.")
if access.has_oidc():
    if not st.user.is_logged_in:
        actions.view_button("oidc", "Sign in with your account", st.login, type="primary")
    elif (
        str(st.user.get("email")).lower() == str(settings.owner_email).lower()
        and st.user.get("email_verified") is not False
    ):
        entry.go(f"beholder/enter/{access.owner_ticket()}")
    else:
        st.error("That account is not the owner's.")
        actions.view_button("oidc", "Use another account", st.logout)
if settings.owner_password:
    with Action("sign in").form(width=360) as door:
        password = st.text_input("The owner's password", "", 1000, door.key, "password")
        ticket = door.result("Sign in", lambda: access.door.ticket_for(password), type="primary")
    if ticket:
        entry.go(f"beholder/enter/{ticket}")

"""The owner signs in. Labellers and participants come by their links."""

import streamlit as st

from core.workflows.home import home
from pages.controls.errors import errors_here
from pages.frame import entry
from pages.server import access

settings = home().settings
st.header("Sign in", anchor=False)
st.write("If you were invited, open the link that you were sent.")
if access.has_oidc():
    if not st.user.is_logged_in:
        st.button("Sign in with your account", on_click=st.login, type="primary")
    elif (
        str(st.user.get("email")).lower() == str(settings.owner_email).lower()
        and st.user.get("email_verified") is not False
    ):
        entry.go(f"beholder/enter/{access.owner_ticket()}")
    else:
        st.error("That account is not the owner's.")
        st.button("Use another account", on_click=st.logout)
if settings.owner_password:
    with st.form("sign in", border=False, width=360), errors_here():
        password = st.text_input("The owner's password", type="password", max_chars=1000)
        if st.form_submit_button("Sign in", type="primary"):
            entry.go(f"beholder/enter/{access.door.ticket_for(password)}")

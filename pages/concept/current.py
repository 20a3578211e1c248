"""A profile as it is now, for the parts of the page that run alone."""

import streamlit as st

from beholder.core.workflows.profiles import profiles
from beholder.core.workflows.profiles.profiles import Profile
from beholder.pages.server.served import home


def current(listed: Profile) -> Profile:
    """If it is gone, the whole page runs again, and says so."""
    return profiles.by_id(home(), listed.id, None) or st.rerun()

"""Inviting participants, and seeing who is where."""

import streamlit as st

from core.names import counted
from core.tables.writing import csv_bytes
from core.workflows import exports
from core.workflows.studies import lifecycle, participants
from core.workflows.studies.lifecycle import State, Study
from core.workflows.studies.participants import Participant
from core.workflows.studies.results import Results
from pages.controls.errors import errors_here
from pages.frame import entry
from pages.server import access

PROLIFIC = "&PROLIFIC_PID={{%PROLIFIC_PID%}}&STUDY_ID={{%STUDY_ID%}}&SESSION_ID={{%SESSION_ID%}}"


def actions(study: Study) -> None:
    if study.state is not State.DRAFT:
        entry.download(
            "Download all results", "study.zip", lambda: exports.zipped(Results(study).files())
        )
        is_open = study.state is State.OPEN
        st.button(
            "Close the study" if is_open else "Open it again",
            on_click=lifecycle.set_open,
            args=(study, not is_open),
        )
    with st.popover("Delete", key=f"delete study {study.id}"):
        people = counted(len(participants.every(study)), "participant")
        st.write(f"This erases the study, its {people} and all that they did, for good.")
        st.button("Delete this study", type="primary", on_click=lifecycle.delete, args=[study])


def participants_tab(study: Study) -> None:
    if study.state is State.OPEN:
        _invite(study)
    results, address = Results(study), entry.address()
    if not results.people:
        st.info("No one has come yet. Send out the open link, or make personal ones.")
        return
    links = [(each.pseudonym, participants.link(address, each.token)) for each in results.people]
    table = results.progress.assign(
        last_seen=[f"{each.active_at:%Y-%m-%d %H:%M}" for each in results.people],
        prolific_id=[each.outside_id for each in results.people],
        link=[link for _, link in links],
    )
    st.dataframe(
        table.round(2).rename(columns=lambda name: name.replace("_", " ")),
        hide_index=True,
        placeholder="",
        column_config={"flags": {"width": 200}, "link": {"width": 120}},
    )
    with st.container(horizontal=True, vertical_alignment="center"):
        by_name = {each.pseudonym: each for each in results.people}
        _manage(
            by_name[st.selectbox("Participant", by_name, label_visibility="collapsed", width=140)]
        )
        entry.download(
            "Personal links as CSV", "links.csv", lambda: csv_bytes(["participant", "link"], links)
        )
        st.caption(f"{study.withdrawn} withdrawn")
    if len(results.exclusions):
        st.caption("The record of exclusions")
        st.dataframe(results.exclusions, hide_index=True)


def _invite(study: Study) -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        for_prolific = st.toggle("For Prolific")
        st.code(participants.link(entry.address(), study.token) + PROLIFIC * for_prolific, None)
        with st.popover("Personal links"), st.form("personal", border=False), errors_here():
            count = st.number_input("How many", 1, study.design.most_participants, 1)
            if st.form_submit_button("Make links", type="primary"):
                participants.invite(study, count)
    hint = (
        ""
        if access.is_guarded()
        else " Links work on this machine only, until it is set up as a server."
    )
    st.caption(f"Anyone with this open link can take part.{hint}")


def _manage(person: Participant) -> None:
    label = "Include again" if person.is_excluded else "Exclude"
    with st.popover(label), st.form("exclude", border=False, clear_on_submit=True), errors_here():
        reason = st.text_input("Reason", help="Recorded, and part of the download.")
        if st.form_submit_button(f"{label}: {person.pseudonym}", type="primary"):
            participants.set_excluded(person, not person.is_excluded, reason)
            st.rerun()
    with st.popover("Withdraw", key=f"withdraw {person.id}"):
        st.write(f"This erases {person.pseudonym}'s marks, profiles and answers for good.")
        st.button(
            "Erase this participant", type="primary", on_click=participants.withdraw, args=[person]
        )

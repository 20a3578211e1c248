"""Inviting participants, and seeing who is where."""

import streamlit as st

from beholder.core import names
from beholder.core.errors import BeholderError
from beholder.core.names import counted
from beholder.core.tables.writing import csv_bytes
from beholder.core.workflows.storage import exports
from beholder.core.workflows.studies import lifecycle, participants
from beholder.core.workflows.studies.lifecycle import State, Study
from beholder.core.workflows.studies.participants import Participant
from beholder.core.workflows.studies.results import StudyResults
from beholder.pages.controls import pickers
from beholder.pages.controls.actions import Action
from beholder.pages.controls.text import plain
from beholder.pages.frame import entry
from beholder.pages.server import access

PROLIFIC = "&PROLIFIC_PID={{%PROLIFIC_PID%}}&STUDY_ID={{%STUDY_ID%}}&SESSION_ID={{%SESSION_ID%}}"


def study_actions(study: Study) -> None:
    if study.state is not State.DRAFT:
        entry.download(
            "Download all results", "study.zip", lambda: exports.zipped(StudyResults(study).files())
        )
        is_open = study.state is State.OPEN
        Action("open or close study", (study.id, is_open)).button(
            "Close the study" if is_open else "Open it again",
            lambda: lifecycle.set_open(study, not is_open),
        )
    _delete(study)


def _delete(study: Study) -> None:
    name, is_launched = study.design.name, study.state is not State.DRAFT

    def erase() -> None:
        if is_launched and names.key(typed) != names.key(name):
            raise BeholderError(f'To delete it, type its name: "{name}".')
        lifecycle.delete(study)

    people = counted(len(participants.every(study)), "participant")
    delete = Action("delete study", (study.id, is_launched), people)
    with delete.popover("Delete"), delete.form():
        st.write(f'This erases "{plain(name)}", its {people} and all that they did, for good.')
        typed = st.text_input("Type its name to confirm", key=delete.key) if is_launched else ""
        delete.button(
            "Delete this study", erase, lambda _: pickers.choose("study", None), type="primary"
        )


def participants_tab(study: Study) -> None:
    if study.state is State.OPEN:
        _invite(study)
    results, address = StudyResults(study), entry.address()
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
        by_id = {each.id: each for each in results.people}
        chosen = pickers.pick(
            "Participant",
            {id: each.pseudonym for id, each in by_id.items()},
            picker := f"participant of {study.id}",
            min(by_id),
            label_visibility="collapsed",
            width=140,
        )
        if chosen:
            _manage(by_id[chosen], picker)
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
        with Action("make links", study.id).popover("Personal links") as make, make.form():
            count = st.number_input("How many", 1, study.design.most_participants, 1, key=make.key)
            make.button("Make links", lambda: participants.invite(study, count), type="primary")
    hint = (
        ""
        if access.is_guarded()
        else " Links work on this machine only, until it is set up as a server."
    )
    st.caption(f"Anyone with this open link can take part.{hint}")


def _manage(person: Participant, picker: str) -> None:
    label = "Include again" if person.is_excluded else "Exclude"
    exclude = Action("exclude participant", (person.id, person.is_excluded))
    with exclude.popover(label), exclude.form():
        reason = st.text_input(
            "Reason", key=exclude.key, help="Recorded, and part of the download."
        )
        exclude.button(
            f"{label}: {person.pseudonym}",
            lambda: participants.set_excluded(person, not person.is_excluded, reason),
            type="primary",
        )
    with Action("erase participant", person.id).popover("Withdraw") as erase:
        st.write(f"This erases {person.pseudonym}'s marks, profiles and answers for good.")
        erase.button(
            "Erase this participant",
            lambda: participants.withdraw(person),
            lambda _: pickers.choose(picker, None),
            type="primary",
        )

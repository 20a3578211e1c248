"""All that a participant sees: consent, instructions, the task and their progress."""

import streamlit as st

from core import limits
from core.workflows.studies import lifecycle, participants, taking_part
from core.workflows.studies.lifecycle import State, Study
from core.workflows.studies.participants import Participant, Standing
from core.workflows.studies.taking_part import Screen, Step
from pages.controls.text import plain
from pages.frame import entry
from pages.grid import grid


def passage(text: str) -> None:
    st.markdown("\n\n".join(map(plain, text.splitlines())), width=720)


def consent(study: Study, invited: Participant | None) -> None:
    st.header("Before you start", anchor=False)
    passage(study.design.consent)
    if st.button("I agree to take part", type="primary"):
        person = participants.consent(study, invited, st.query_params.get("PROLIFIC_PID"))
        st.query_params.from_dict({"take_part": person.token})
        st.rerun()


def instructions(study: Study, person: Participant) -> None:
    st.header(f"Session {person.sessions_done + 1} of {study.design.sessions}", anchor=False)
    passage(study.design.instructions)
    st.button("Start", type="primary", on_click=taking_part.start_session, args=[person])


@st.fragment
def task(token: str) -> None:
    study, person = participants.by_token(token) or (None, None)
    if not (study and person) or study.state is State.CLOSED:
        st.rerun()
    screen = taking_part.step(study, person)
    if isinstance(screen, Screen) and grid.request("task", (screen.task_id, screen.number)):
        taking_part.finish_screen(screen)
        screen = taking_part.step(study, person)
    if not isinstance(screen, Screen):
        st.rerun()
    st.progress(screen.progress, f"Session {person.sessions_done + 1} of {study.design.sessions}")
    st.subheader(f"Which of these show {plain(screen.concept)}?", anchor=False)
    left = len(screen.items) - len(screen.marks)
    grid.Grid(
        "task",
        (screen.task_id, screen.number),
        [grid.Section(screen.items)],
        screen.marks,
        grid.Target(person.token, origin="study"),
        summary=f"{left} left to mark" if left else "All marked",
        next_label="Next",
    ).show()


def questions(study: Study, person: Participant) -> None:
    st.header("That was the last screen", anchor=False)
    with st.form("questions", border=False, width=720):
        answers = {
            each.text: st.text_area(plain(each.text), max_chars=limits.ANSWER_CHARACTERS)
            if each.kind == "text"
            else st.radio(
                f"{plain(each.text)} (1: not at all, {each.points}: fully)",
                range(1, each.points + 1),
                None,
                horizontal=True,
            )
            for each in study.design.questions
        }
        if st.form_submit_button("Finish this session", type="primary"):
            taking_part.finish_session(study, person, answers)
            st.rerun()


def enrolled(study: Study, person: Participant) -> None:
    if person.standing is Standing.DONE:
        st.header("Thank you. You have finished.", anchor=False)
        st.write("Your completion code:")
        st.code(study.design.completion_code or "(made at the launch)", None, width=320)
    elif study.state is State.CLOSED:
        st.header("This study has closed", anchor=False)
    elif person.standing is Standing.WAITING and person.may_return:
        st.header("Thank you. That is all for now.", anchor=False)
        st.write(
            f"Your next session opens on {person.may_return:%d %B %Y at %H:%M} UTC, at this link:"
        )
        st.code(participants.link(entry.address(), person.token), None, wrap_lines=True)
    elif (step := taking_part.step(study, person)) is Step.INSTRUCTIONS:
        instructions(study, person)
    elif step is Step.QUESTIONS:
        questions(study, person)
    else:
        task(person.token)
    with st.popover("Withdraw", type="tertiary"):
        st.write("This erases all of your answers for good, and your link stops working.")
        if st.button("Withdraw and erase my answers"):
            participants.withdraw(person)
            st.session_state.has_withdrawn = True
            st.rerun()


found = participants.by_token(
    st.query_params.get("take_part", ""), st.query_params.get("PROLIFIC_PID")
)
if found is None:
    has_withdrawn = st.session_state.get("has_withdrawn")
    st.header(
        "Your answers are erased" if has_withdrawn else "This link does not work", anchor=False
    )
    st.stop()
study, person = found
if study.state is State.PREVIEW and st.button(
    "End the preview, and erase it", icon=":material/close:"
):
    lifecycle.end_previews()
    entry.go("studies")
elif person and person.standing is not Standing.INVITED:
    enrolled(study, person)
elif study.state is State.CLOSED:
    st.header("This study has closed", anchor=False)
else:
    consent(study, person)

"""All that a participant sees: consent, instructions, the task and their progress."""

import json

import streamlit as st

from beholder.core import limits
from beholder.core.workflows.studies import lifecycle, participants, taking_part
from beholder.core.workflows.studies.lifecycle import State, Study
from beholder.core.workflows.studies.participants import Participant, Standing
from beholder.core.workflows.studies.taking_part import Screen, Step
from beholder.pages.controls import actions, pickers
from beholder.pages.controls.actions import Action
from beholder.pages.controls.text import plain
from beholder.pages.frame import entry
from beholder.pages.grid import grid
from beholder.pages.server.served import home

REMEMBERED_SECONDS = 365 * 24 * 3600


def cookie(study: Study) -> str:
    return f"beholder_study_{study.token[:12]}"


def open_link(person: Participant) -> None:
    st.query_params.from_dict({"take_part": person.token})


def returning(study: Study) -> Participant | None:
    """Whoever has taken part in this browser, unless the visitor says that they are another."""
    found = participants.by_token(
        home(), st.session_state.get(name := cookie(study)) or st.context.cookies.get(name, "")
    )
    is_other = st.session_state.get("is_another") or "PROLIFIC_PID" in st.query_params
    return found[1] if found and found[0].id == study.id and not is_other else None


def welcome_back(person: Participant) -> None:
    st.header("You have been here before", anchor=False)
    st.write("Someone has already started this study in this browser.")
    actions.view_button("back", "That was me: go on", lambda: open_link(person), type="primary")
    actions.view_button(
        "back", "I am someone else", lambda: st.session_state.update(is_another=True)
    )


def consent(study: Study, invited: Participant | None) -> None:
    st.header("Before you start", anchor=False)
    st.text(study.design.consent, width=720)
    outside_id = st.query_params.get("PROLIFIC_PID")
    Action("consent", (study.id, invited and invited.id, outside_id)).button(
        "I agree to take part",
        lambda: participants.consent(study, invited, outside_id),
        open_link,
        type="primary",
    )


def instructions(study: Study, person: Participant) -> None:
    st.header(f"Session {person.sessions_done + 1} of {study.design.sessions}", anchor=False)
    st.text(study.design.instructions, width=720)
    Action("start session", (person.id, person.sessions_done)).button(
        "Start", lambda: taking_part.start_session(person), type="primary"
    )


@st.fragment
def task(token: str) -> None:
    study, person = participants.by_token(home(), token) or (None, None)
    if not (study and person) or study.state is State.CLOSED:
        st.rerun()
    screen = taking_part.step(study, person)
    if isinstance(screen, Screen) and grid.request("task", (screen.task_id, screen.number)):
        taking_part.finish_screen(home(), screen)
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
        takes_keys=True,
    ).show()


def questions(study: Study, person: Participant) -> None:
    st.header("That was the last screen", anchor=False)
    with Action("finish session", (person.id, person.sessions_done)).form(width=720) as finish:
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
        finish.button(
            "Finish this session",
            lambda: taking_part.finish_session(study, person, answers),
            type="primary",
        )


def enrolled(study: Study, person: Participant) -> None:
    remembered = (
        f"{cookie(study)}={person.token}; Max-Age={REMEMBERED_SECONDS}; SameSite=Lax; Path=/"
    )
    # Back stays within this visit, whose cookies were read before this one was set.
    st.session_state.update({cookie(study): person.token, "is_another": False})
    entry.script(f"document.cookie = {json.dumps(remembered)}")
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
    with Action("withdraw", person.id).popover("Withdraw", type="tertiary") as leave:
        st.write("This erases all of your answers for good, and your link stops working.")
        leave.button(
            "Withdraw and erase my answers",
            lambda: participants.withdraw(person),
            lambda _: st.session_state.update(has_withdrawn=True),
        )


def end_preview(study: Study) -> None:
    def back(_: None) -> None:
        st.query_params.clear()
        entry.go(f"studies?study={pickers.chosen('study') or ''}")
        st.stop()

    Action("end preview", study.id).button(
        "End the preview, and erase it",
        lambda: lifecycle.delete(study),
        back,
        icon=":material/close:",
    )


found = participants.by_token(
    home(), st.query_params.get("take_part", ""), st.query_params.get("PROLIFIC_PID")
)
if found is None:
    has_withdrawn = st.session_state.get("has_withdrawn")
    st.header(
        "Your answers are erased" if has_withdrawn else "This link does not work", anchor=False
    )
    st.stop()
study, person = found
if study.state is State.PREVIEW:
    end_preview(study)
if person and person.standing is not Standing.INVITED:
    enrolled(study, person)
elif study.state is State.CLOSED:
    st.header("This study has closed", anchor=False)
elif not person and (earlier := returning(study)):
    welcome_back(earlier)
else:
    consent(study, person)

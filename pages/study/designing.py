"""Writing, previewing and launching a design."""

from typing import Any

import pandas as pd
import streamlit as st

from core.embedding.models import Model
from core.errors import BeholderError
from core.steering.stage import Stage
from core.studies import design as designs
from core.studies.design import Condition, Design, Presentation, Question
from core.tables.reading import read_text
from core.workflows.studies import lifecycle, participants
from core.workflows.studies.lifecycle import Study
from pages.controls import waiting
from pages.controls.errors import errors_here
from pages.controls.uploads import on_disk
from pages.frame import entry

NUMBERS = {
    "k": ("Images a condition (k)", None),
    "rounds": ("Rounds", "For each concept in a session. The profile learns between rounds."),
    "sessions": ("Sessions", None),
    "gap_hours": ("Least gap (hours)", None),
}
FINER = {
    "repeats": ("Quiet repeats", "In each round, to measure self-consistency."),
    "attention_checks": ("Attention checks", "In each round."),
    "dropout_hours": ("Drop-out after (hours)", "Then their orders are given to someone else."),
    "most_participants": ("Most participants", None),
}
PRESENTATIONS = {
    Presentation.POOLED: "Pooled and shuffled: one pass of marks scores every condition",
    Presentation.SEPARATE: "One condition at a time, in counterbalanced order",
}


def editor(draft: Study | None, collections: list[str]) -> None:
    with st.expander("Load a design from TOML"), errors_here():
        upload = st.file_uploader("A design", ["toml"], max_upload_size=1)
        if upload:
            with on_disk(upload) as path:
                st.session_state.loaded = designs.from_toml(read_text(path))
    start = st.session_state.pop("loaded", None) or (
        draft.design if draft else designs.template(collections[-1])
    )
    # The key holds the design, so that loading another one resets the fields.
    with st.form(f"design {hash(start.toml())}"):
        values = _fields(start, collections)
        with st.container(horizontal=True):
            saves = st.form_submit_button(
                "Save as a draft", type="secondary" if draft else "primary"
            )
            previews = st.form_submit_button("Preview as a participant")
            launches = st.form_submit_button(
                "Launch", help="Freezes the design and the attributes."
            )
    if draft:
        entry.download("Export the saved design as TOML", "design.toml", draft.design.toml().encode)
    if saves or previews or launches:
        with errors_here():
            design = designs.checked(values)
            if not draft and design.name in (each.design.name for each in lifecycle.every()):
                raise BeholderError(f"There is already a study named {design.name}.")
            st.session_state["open study"] = lifecycle.save_draft(design, draft).id
            st.session_state.launching = launches
            if previews:
                with waiting.progress() as report:
                    entry.go(participants.link(".", lifecycle.preview(design, report).token))
                return
            st.rerun()
    if draft and st.session_state.pop("launching", False):
        _confirm(draft.design)


@st.dialog("Launch this study?")
def _confirm(design: Design) -> None:
    most = design.tasks * design.k * len(design.conditions)
    st.write(
        "The design, the attributes and the collection are frozen from then on, so that everyone "
        f"gets the same. A session has up to {most:,} images, and fewer where conditions agree."
    )
    if st.button("Freeze and launch", type="primary"):
        with waiting.progress() as report:
            lifecycle.launch(design, report)
        st.rerun()


def frozen_design(study: Study) -> None:
    entry.download("Export as TOML", "design.toml", study.design.toml().encode)
    st.code(study.design.toml(), "toml", wrap_lines=True)
    st.caption("The attributes that everyone gets")
    st.dataframe(
        [{"concept": c, **vars(a)} for c, own in study.attributes.items() for a in own],
        hide_index=True,
    )


def _fields(start: Design, collections: list[str]) -> dict[str, Any]:
    values: dict[str, Any] = {}
    left, right = st.columns(2, gap="large")
    values["name"] = left.text_input("Name", start.name)
    at = collections.index(start.collection) if start.collection in collections else None
    values["collection"] = left.selectbox("Collection", collections, at)
    concepts = left.text_area("Concepts, one a line", "\n".join(start.concepts), height=150)
    values["concepts"] = [line for line in concepts.splitlines() if line.strip()]
    with right:
        st.caption("Conditions. Each is compared with the first. Without a model, all are used.")
        values["conditions"] = _rows(
            start.conditions, Condition, stage=list(map(int, Stage)), model=list(map(str, Model))
        )
    values |= _numbers(start, NUMBERS)
    with st.expander("Consent, instructions and questions"):
        values["consent"] = st.text_area("Consent", start.consent, height="content")
        values["instructions"] = st.text_area("Instructions", start.instructions, height="content")
        st.caption("Questions, asked after each session")
        values["questions"] = _rows(start.questions, Question, kind=["scale", "text"])
    with st.expander("Blinding, checks and recruiting"):
        at = list(Presentation).index(start.presentation)
        values["presentation"] = st.radio(
            "Presentation", PRESENTATIONS, at, PRESENTATIONS.__getitem__
        )
        values["fresh_parts"] = st.checkbox(
            "Each session searches a fresh part of the collection", start.fresh_parts
        )
        values |= _numbers(start, FINER)
        values["completion_code"] = st.text_input(
            "Completion code", start.completion_code, placeholder="Made at the launch"
        )
    return values


def _numbers(start: Design, fields: dict[str, tuple[str, str | None]]) -> dict[str, float]:
    row, kinds = st.container(horizontal=True), Design.model_fields
    return {
        name: row.number_input(
            label,
            value=(int if kinds[name].annotation is int else float)(getattr(start, name)),
            help=tip,
        )
        for name, (label, tip) in fields.items()
    }


def _rows(
    parts: list[Any], kind: type[Condition | Question], /, **choices: list[Any]
) -> list[dict[str, Any]]:
    table = pd.DataFrame(
        [each.model_dump(mode="json") for each in parts], columns=list(kind.model_fields)
    )
    columns = {
        name: st.column_config.SelectboxColumn(options=each) for name, each in choices.items()
    }
    edited = st.data_editor(
        table, num_rows="dynamic", hide_index=True, column_config=columns, placeholder=""
    )
    rows = (row.dropna().to_dict() for _, row in edited.iterrows())
    return [row for row in rows if row]

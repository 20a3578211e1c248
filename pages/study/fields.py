"""The fields of a study's design."""

from typing import Any

import pandas as pd
import streamlit as st

from beholder.core.encoders.models import Model
from beholder.core.learning.stage import Stage
from beholder.core.studies.design import Condition, Design, Presentation, Question
from beholder.pages.controls import pickers
from beholder.pages.controls.actions import Action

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


def design_fields(start: Design, collections: list[str], form: Action) -> dict[str, Any]:
    values: dict[str, Any] = {}
    left, right = st.columns(2, gap="large")
    with left:
        values["name"] = st.text_input("Name", start.name)
        form.errors_of("name")
        options, picker = {each: each for each in collections}, f"collection of {form.key}"
        values["collection"] = pickers.pick("Collection", options, picker, start.collection)
        form.errors_of("collection")
        concepts = st.text_area("Concepts, one a line", "\n".join(start.concepts), height=150)
        values["concepts"] = [line for line in concepts.splitlines() if line.strip()]
        form.errors_of("concepts")
    with right:
        st.caption("Conditions. Each is compared with the first. Without a model, all are used.")
        values["conditions"] = _rows(
            start.conditions,
            Condition,
            stage=list(map(int, Stage)),
            model=list(map(str, Model.built_in())),
        )
        form.errors_of("conditions")
    values |= _numbers(start, NUMBERS)
    for name in NUMBERS:
        form.errors_of(name)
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
    usual = {name: f.default for name, f in kind.model_fields.items() if not f.is_required()}
    # A new row shows the values that it would be saved with.
    columns = {name: st.column_config.Column() | {"default": each} for name, each in usual.items()}
    columns |= {
        name: st.column_config.SelectboxColumn(options=each, default=usual.get(name))
        for name, each in choices.items()
    }
    edited = st.data_editor(
        table, num_rows="dynamic", hide_index=True, column_config=columns, placeholder=""
    )
    rows = (row.dropna().to_dict() for _, row in edited.iterrows())
    return [row for row in rows if row.items() - usual.items()]

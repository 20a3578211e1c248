"""Writing, previewing and launching a design."""

from dataclasses import dataclass
from functools import partial
from typing import Any

import streamlit as st

from beholder.core.studies import design as designs
from beholder.core.studies.design import Design
from beholder.core.tables.reading import read_text
from beholder.core.workflows.studies import lifecycle
from beholder.core.workflows.studies.lifecycle import Study
from beholder.pages.controls import actions, pickers
from beholder.pages.controls.actions import Action
from beholder.pages.controls.text import plain
from beholder.pages.controls.uploads import read_upload
from beholder.pages.frame import entry
from beholder.pages.server.served import home
from beholder.pages.study.fields import design_fields


@dataclass
class _Editing:
    """One tab's work on a draft, or on a new study."""

    start: Design
    """What the fields were filled with."""
    loads: int = 0
    """How often a file has filled them."""
    is_launching: bool = False


def editor(draft: Study | None, collections: list[str]) -> None:
    saved, draft_id = (draft.design, draft.id) if draft else (None, None)
    start = _Editing(saved or designs.template(collections[-1]))
    editing = _editing().setdefault(draft_id, start)
    if draft and editing.is_launching:
        _confirm(draft, editing)
        return
    _load(draft_id, editing)
    if draft and not editing.loads and editing.start != saved:
        st.warning("This draft was changed elsewhere. Saving here would replace those changes.")
        actions.view_button("draft", "Show the changed draft", partial(_editing().pop, draft_id))
    subject = (draft_id, hash(editing.start.toml()), editing.loads)
    with Action("save draft", subject, saved).form(border=True) as save:
        _buttons(save, draft, design_fields(editing.start, collections, save))
    if draft:
        entry.download("Export the saved design as TOML", "design.toml", draft.design.toml().encode)


def _editing() -> dict[int | None, _Editing]:
    return st.session_state.setdefault("editing", {})


def _load(draft_id: int | None, editing: _Editing) -> None:
    def fill(design: Design) -> None:
        editing.start, editing.loads = design, editing.loads + 1
        actions.confirm("The fields now hold that design. It is not saved yet.")

    with st.expander("Load a design from TOML"):
        load = Action("load design", draft_id)
        upload = st.file_uploader("A design", ["toml"], key=load.key, max_upload_size=1)
        load.button(
            "Fill in the fields",
            lambda: read_upload(upload, lambda path: designs.from_toml(read_text(path))),
            fill,
            disabled=not upload,
        )


def _buttons(save: Action, draft: Study | None, values: dict[str, Any]) -> None:
    """Each of them saves the draft."""

    def store() -> Study:
        return lifecycle.save_draft(home(), designs.checked(values), draft)

    def show(stored: Study, is_launching: bool = False) -> None:
        _editing().pop(draft.id if draft else None)
        _editing()[stored.id] = _Editing(stored.design, is_launching=is_launching)
        pickers.choose("study", stored.id)

    def preview() -> tuple[Study, Study]:
        trial = lifecycle.preview(home(), designs.checked(values), save.report)
        return store(), trial

    def take_part(both: tuple[Study, Study]) -> None:
        show(both[0])
        st.query_params.from_dict({"take_part": both[1].token})
        st.rerun()

    with st.container(horizontal=True):
        save.button("Save as a draft", store, show, type="secondary" if draft else "primary")
        save.button("Preview as a participant", preview, take_part)
        tip = "Freezes the design and the attributes."
        save.button("Launch", store, partial(show, is_launching=True), help=tip)


def _confirm(draft: Study, editing: _Editing) -> None:
    def launched(outcome: tuple[Study, list[str]]) -> None:
        actions.confirm("Launched.", *outcome[1])

    design = draft.design
    most = design.tasks * design.k * len(design.conditions)
    st.subheader(f'Launch "{plain(design.name)}"?', anchor=False)
    st.write(
        "The design, the attributes and today's images are fixed from then on, so that everyone "
        f"gets the same. A session has up to {most:,} images, and fewer where conditions agree."
    )
    launch = Action("launch study", draft.id, design)
    work = partial(lifecycle.launch_draft, draft, launch.report)
    launch.button("Freeze and launch", work, launched, type="primary")
    actions.view_button(
        "draft", "Back to the design", partial(setattr, editing, "is_launching", False)
    )
    st.code(design.toml(), "toml", wrap_lines=True)


def frozen_design(study: Study) -> None:
    entry.download("Export as TOML", "design.toml", study.design.toml().encode)
    st.code(study.design.toml(), "toml", wrap_lines=True)
    st.caption("The attributes that everyone gets")
    st.dataframe(
        [{"concept": c, **vars(a)} for c, own in study.attributes.items() for a in own],
        hide_index=True,
    )

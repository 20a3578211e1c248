"""Labelling a whole collection: the threshold, the audit and the export."""

import functools

import streamlit as st

from beholder.core.learning import audit
from beholder.core.workflows.collections import collections
from beholder.core.workflows.profiles import classifiers, label_exports, personal, profiles
from beholder.core.workflows.profiles.labelling import Labelling
from beholder.core.workflows.profiles.profiles import Profile
from beholder.core.workflows.search.context import Context
from beholder.core.workflows.sessions import rounds
from beholder.core.workflows.sessions.rounds import Round
from beholder.pages.concept.current import current
from beholder.pages.controls import actions
from beholder.pages.controls.actions import Action
from beholder.pages.frame import entry
from beholder.pages.grid import grid

BORDERLINE = 10


def labels(context: Context) -> None:
    with st.container(horizontal=True, vertical_alignment="center", gap="large"):
        profile = context.own_profile
        st.slider(
            "Call an image relevant from this probability up",
            0.01,
            0.99,
            step=0.01,
            help="It is kept with the concept, for every export of its labels.",
            **Action("set threshold", profile.id).on_change(
                profile.threshold, functools.partial(profiles.set_threshold, profile)
            ),
        )
        labelling = Labelling(context)
        _export(labelling)
    st.write(labelling.summary, personal.plateau_notice(context) or "")
    if unfinished := labelling.unfinished_audit():
        st.caption("Mark all of these. They were drawn at random, and no stage learns from them.")
        _audit_grid(labelling.profile, unfinished)
        Action("give up audit", unfinished.id).button(
            "Give up this audit",
            lambda: rounds.discard(unfinished),
            help="Its marks so far become ordinary ones.",
        )
        return
    _quality(labelling)
    if labelling.audited:
        st.caption("A mark here changes the model, and its estimates will need a new audit.")
    above, below = labelling.borderline(BORDERLINE)
    sections = [
        grid.Section(list(side), title, note, [f"{p:.0%}" for p in side.values()])
        for side, title, note in (
            (above, "Just above", "relevant"),
            (below, "Just below", "irrelevant"),
        )
    ]
    view = (profile.id, context.collection.id, context.point, profile.threshold)
    _borderline_grid(profile, sections, view, context.collection.id)


def _quality(labelling: Labelling) -> None:
    quality = labelling.quality()
    with st.container(horizontal=True, vertical_alignment="center", border=True):
        if quality:
            for name, value, interval in labelling.readings(quality):
                st.metric(name, value, interval, delta_color="off", delta_arrow="off")
        else:
            st.markdown(
                "**How good are these labels?** What you marked so far was picked by the model, "
                "so it cannot tell. A random audit can, in about two minutes. "
                + (labelling.audit_notice or ""),
                width="stretch",
            )
        Action("start audit", (labelling.profile.id, labelling.context.collection.id)).button(
            f"Audit {audit.SIZE} {'more' if quality else 'images'}",
            labelling.start_audit,
            type="secondary" if quality else "primary",
            help=f"The estimates rest on {len(labelling.audited)} audited images."
            if quality
            else None,
            disabled=not labelling.unmarked.any(),
        )


@actions.fragment
def _audit_grid(listed: Profile, sample: Round) -> None:
    marks = current(listed).marks
    done = sum(image in marks for image in sample.pool)
    if grid.request("audit", sample.id):
        if done == len(sample.pool):
            st.rerun()
        st.toast(f"Mark the other {len(sample.pool) - done} first.")
    grid.Grid(
        "audit",
        sample.id,
        [grid.Section(sample.pool)],
        marks,
        grid.Target(listed.uid, sample.id, "audit"),
        sample.collection_id,
        summary=f"Audit: {done} of {len(sample.pool)} marked",
        next_label="See the estimates",
    ).show()


@actions.fragment
def _borderline_grid(
    listed: Profile, sections: list[grid.Section], view: object, collection_id: int
) -> None:
    if grid.request("borderline", view):
        st.rerun()
    grid.Grid(
        "borderline",
        view,
        sections,
        current(listed).marks,
        grid.Target(listed.uid),
        collection_id,
        summary="The closest calls",
        next_label="Learn from these marks",
    ).show()


def _export(labelling: Labelling) -> None:
    collection = labelling.context.collection
    formats = {
        "CSV": (label_exports.as_csv, "labels.csv"),
        "JSON Lines": (label_exports.as_json_lines, "labels.jsonl"),
        "Images in a folder for each label": (label_exports.as_zip, "labels.zip"),
    }
    with st.popover(
        "Export",
        icon=":material/download:",
        disabled=collection.pending,
        key="export labels",
        on_change="rerun",
    ):
        if (
            st.session_state["export labels"]
            and collections.size(collection) > label_exports.MOST_ZIPPED_BYTES
        ):
            formats.popitem()
            st.caption("Too large to zip. For image folders, use `beholder label --out FOLDER`.")
        for label, (content, name) in formats.items():
            entry.download(label, name, functools.partial(content, labelling))
        entry.download(
            "The classifier, for new images",
            "classifier.safetensors",
            lambda: classifiers.classifier(labelling.context).to_bytes(),
        )

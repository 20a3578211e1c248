"""The tree, its chart, and the images of a selection."""

import math
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np
import streamlit as st

from beholder.core.analysis import questions
from beholder.core.analysis.analysis import Group
from beholder.core.analysis.ontology import Node, walk
from beholder.core.analysis.rules import RATINGS
from beholder.core.tables.facts import class_name
from beholder.core.workflows.analysis.analyzer import Analyzer
from beholder.pages.analysis.selecting import View, select_any
from beholder.pages.controls.text import plain
from beholder.pages.grid import grid

COLOURS = ("#6fb0e0", "#bcdcf2", "#f3d98b", "#f0a05a", "#d6453d", "#b9bcc4")
PAGE = 16
HEIGHT = 420
HOLE, RINGS = 24, 170


def hierarchy_tab(view: View) -> None:
    analysis = view.analyzer.analysis
    with st.container(horizontal=True, vertical_alignment="center"):
        answer = questions.on_selection(analysis, view.selection, view.thresholds)
        st.markdown(f"**{plain(answer.sentence)}**", width="stretch")
        errors_only = st.toggle("Errors only", key="errors", bind="query-params")
    st.space("xsmall")  # For the table's toolbar.
    shown = view.chosen & ~(analysis.correct & errors_only)
    groups = analysis.groups(analysis.everything)
    if groups:
        tree, chart = st.columns([3, 2])
        with tree:
            _tree(view, groups, errors_only)
        with chart:
            _sunburst(view, groups, errors_only)
    else:
        st.info("This collection has no tags. Add some under Tags.")
    rows = np.flatnonzero(shown)
    rows = rows[np.argsort(analysis.correct[rows], kind="stable")]
    pages = -(-len(rows) // PAGE)
    state = (view.analyzer.run.id, view.selection, errors_only)
    page = st.pagination(pages, key=f"page {state}") if pages > 1 else 1
    section = results_section(view.analyzer, rows[(page - 1) * PAGE :][:PAGE].tolist())
    summary = f"The selection's {'errors' if errors_only else 'images, errors first'}"
    grid.Grid(
        "chosen", (state, page), [section], None, None, view.analyzer.collection.id, summary
    ).show()


def results_section(analyzer: Analyzer, rows: Sequence[int], title: str = "") -> grid.Section:
    images, labels = [], []
    for result in (analyzer.analysis.results[row] for row in rows):
        said = f"{'✓' if result.correct else '✕'} {class_name(result.prediction or '')[:24]}"
        for side, file in enumerate(result.files):
            images.append(analyzer.images[file])
            labels.append(f"{'◧◨'[side]} {said}" if len(result.files) == 2 else said)
    return grid.Section(images, title, labels=labels)


def _figures(view: View, group: Group) -> dict[str, Any]:
    tally = group.tally
    rating = view.thresholds.rating(tally.correct, tally.total)
    return {
        "Results": tally.total,
        "Errors": tally.errors,
        "Accuracy": None if tally.accuracy is None else round(100 * tally.accuracy, 1),
        "95% interval": "{:.1%} to {:.1%}".format(*tally.interval),
        "Rating": rating + " ⚠ worse than the rest" * group.is_worse,
    }


def _tree(view: View, groups: Mapping[str, Group], errors_only: bool) -> None:
    nodes = [
        (depth, node)
        for depth, node in walk(view.analyzer.analysis.tree)
        if _size(groups[node.name], errors_only)
    ]
    rows = [
        {"Group": "\u2003" * depth + "▾ " * bool(node.children) + node.name}
        | _figures(view, groups[node.name])
        for depth, node in nodes
    ]
    key = f"tree {view.analyzer.run.id} {errors_only}"

    names = [node.name for _, node in nodes]
    ticked = [row for row, name in enumerate(names) if name in view.selection.any]

    def select() -> None:
        """A group with two parents has two rows, which go together."""
        now = set(st.session_state[key].selection.rows)
        dropped = {names[row] for row in ticked if row not in now}
        wanted = [*view.selection.any, *(names[row] for row in sorted(now))]
        select_any([name for name in wanted if name not in dropped])

    if sorted(st.session_state.get(key, {}).get("selection", {}).get("rows", [])) != ticked:
        st.session_state[key] = {"selection": {"rows": ticked}}
    st.dataframe(
        rows,
        height=min(HEIGHT, 35 * len(rows) + 38),
        hide_index=True,
        column_config={"Accuracy": st.column_config.NumberColumn(format="%.1f%%")},
        key=key,
        on_select=select,
    )


def _size(group: Group, errors_only: bool) -> int:
    return group.tally.errors if errors_only else group.tally.total


def _arcs(
    nodes: Sequence[Node], sizes: Mapping[str, int], start: float, width: float, depth: int = 0
) -> Iterator[tuple[Node, int, float, float]]:
    """Siblings overlap, so they share their parent's arc in proportion to their sizes."""
    total = sum(sizes[node.name] for node in nodes)
    for node in (node for node in nodes if sizes[node.name]):
        own = width * sizes[node.name] / total
        yield node, depth, start, start + own
        yield from _arcs(node.children, sizes, start, own, depth + 1)
        start += own


def _sunburst(view: View, groups: Mapping[str, Group], errors_only: bool) -> None:
    sizes = {name: _size(group, errors_only) for name, group in groups.items()}
    arcs = list(_arcs(view.analyzer.analysis.tree, sizes, 0, math.tau))
    ring = RINGS / (1 + max((depth for _, depth, _, _ in arcs), default=0))
    rows = [
        {
            "Group": node.name,
            **_figures(view, groups[node.name]),
            "colour": view.thresholds.rating(
                groups[node.name].tally.correct, groups[node.name].tally.total
            ),
            **{"start": start, "end": end, "middle": (start + end) / 2},
            **{"inner": HOLE + ring * depth, "outer": HOLE + ring * (depth + 1)},
            "label": node.name if depth == 0 and end - start > 0.25 else "",
        }
        for node, depth, start, end in arcs
    ]

    def place(field: str) -> dict[str, object]:
        return {"field": field, "type": "quantitative", "scale": None, "stack": None}

    tips = ("Group", "Results", "Errors", "Accuracy", "95% interval", "Rating")
    rings = {
        "mark": {
            "type": "arc",
            "stroke": "white",
            "strokeWidth": 0.6,
            "cursor": "pointer",
            "aria": False,
        },
        "params": [{"name": "picked", "select": {"type": "point", "fields": ["Group"]}}],
        "encoding": {
            **{"theta": place("start"), "theta2": {"field": "end"}},
            **{"radius": place("outer"), "radius2": {"field": "inner"}},
            "color": {
                "field": "colour",
                "scale": {"domain": RATINGS, "range": COLOURS},
                "legend": {"title": None, "orient": "bottom", "columns": 6, "symbolStrokeWidth": 0},
            },
            "tooltip": [
                {"field": n, "title": "Accuracy (%)" if n == "Accuracy" else n} for n in tips
            ],
        },
    }
    labels = {
        "mark": {"type": "text", "radius": HOLE + 1.4 * ring, "color": "#111", "fontWeight": 600},
        "encoding": {"theta": place("middle"), "text": {"field": "label"}},
    }
    key = f"rings {view.analyzer.run.id}"

    def select() -> None:
        select_any([each["Group"] for each in st.session_state[key].selection.picked])

    if rows:
        st.vega_lite_chart(
            rows, {"layer": [rings, labels]}, height=HEIGHT + 20, key=key, on_select=select
        )

"""Charts of how well the stages do."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import astuple

import altair as alt
import pandas as pd
import streamlit as st

from beholder.core.learning.simulation import Point
from beholder.core.learning.stage import Stage
from beholder.core.workflows.sessions import metrics
from beholder.core.workflows.sessions.metrics import MEASURES, Mean, Measure, Score

COLOURS = ("#8a8f9c", "#3b82f6", "#14a38b", "#e08a1e", "#d9534f", "#b25fd1", "#5b47d6")


def by_stage(scores: Sequence[Score], measure: Measure) -> None:
    means = {(0, name): mean for name, mean in metrics.by_condition(scores).items()}
    stages = alt.Y("Stage:N", title=None).axis(labelLimit=220, labelOverlap=False)
    chart = _chart(means, measure, "x").encode(y=stages)
    colour = _colour(name for _, name in means).legend(None)
    bars = chart.mark_bar(cornerRadiusEnd=3).encode(color=colour)
    labels = chart.mark_text(align="left", dx=5, color="gray").encode(text="Label:N")
    label = "format(datum.Value, '.2f') + ' (' + format(datum.Judged, '.0%') + ' judged)'"
    st.altair_chart((bars + labels).transform_calculate(Label=label), height=90 + 22 * len(means))


def over(step: str, scores: Sequence[Score], measure: Measure) -> None:
    """`step` is "session" or "round"."""
    groups = metrics.grouped(scores, lambda score: (getattr(score, step), score.condition))
    means = {key: metrics.mean(group) for key, group in groups.items()}
    lines = _chart(means, measure, "y").mark_line(point=alt.OverlayMarkDef(size=70))
    axis = alt.X("Step:O", title=step.title(), axis=alt.Axis(labelAngle=0, labelOverlap=True))
    st.altair_chart(lines.encode(x=axis, color=_colour(name for _, name in means)), height=330)


def gain_over_sessions(scores: Sequence[Score], measure: Measure) -> None:
    rows = [
        (other.session, other.condition, getattr(other, measure) - getattr(first, measure))
        for first, other in metrics.gains(scores)
    ]
    table = pd.DataFrame(rows, columns=["Session", "Stage", "Gain"])
    lines = (
        alt.Chart(table)
        .mark_line(point=alt.OverlayMarkDef(size=70))
        .encode(
            x=alt.X("Session:O", axis=alt.Axis(labelAngle=0, labelOverlap=True)),
            y=alt.Y("mean(Gain):Q", title=f"{MEASURES[measure]} less stage 1's"),
            color=_colour(table["Stage"]),
        )
    )
    st.altair_chart(lines, height=330)


def learning_curves(curves: Mapping[Stage, Sequence[Point]]) -> None:
    rows = [(stage.title, *astuple(point)) for stage, curve in curves.items() for point in curve]
    table = pd.DataFrame(rows, columns=["Stage", "Marks", "AP", "P@10"]).round(3)
    lines = (
        alt.Chart(table)
        .mark_line(point=True)
        .encode(
            x="Marks:Q",
            y=alt.Y("AP:Q", title="Average precision on held-out images").scale(domain=[0, 1]),
            color=_colour(table["Stage"]).legend(orient="bottom", columns=4),
            tooltip=list(table.columns),
        )
    )
    st.altair_chart(lines, height=480)


def _chart(means: Mapping[tuple[int, str], Mean], measure: Measure, axis: str) -> alt.Chart:
    title = MEASURES[measure]
    rows = [
        (*key, getattr(mean, measure), mean.judged, mean.rankings) for key, mean in means.items()
    ]
    table = pd.DataFrame(rows, columns=["Step", "Stage", "Value", "Judged", "Rankings"])
    channel = (alt.X if axis == "x" else alt.Y)("Value:Q", title=title).scale(domain=[0, 1])
    tips = [
        alt.Tooltip("Stage"),
        alt.Tooltip("Value", title=title, format=".2f"),
        alt.Tooltip("Judged", format=".0%"),
        alt.Tooltip("Rankings"),
    ]
    chart: alt.Chart = alt.Chart(table).encode(channel, tooltip=tips)
    return chart


def _colour(names: Iterable[str]) -> alt.Color:
    """A stage has the same colour everywhere, paler without the profile."""
    conditions = sorted(set(names))
    full = {stage.title: colour for stage, colour in zip(Stage, COLOURS, strict=True)}
    colours = [full.get(name) or full[name.partition(",")[0]] + "70" for name in conditions]
    return (
        alt.Color("Stage:N", title=None)
        .scale(domain=conditions, range=colours)
        .legend(labelFontSize=11, rowPadding=2, padding=0)
    )

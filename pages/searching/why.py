"""Why this image?"""

from dataclasses import replace
from typing import Any

import streamlit as st

from beholder.core.workflows.profiles import explanations
from beholder.core.workflows.profiles.explanations import Explanation, Part
from beholder.core.workflows.search.context import Context, Search
from beholder.core.workflows.sessions.rounds import Round
from beholder.pages.frame import entry
from beholder.pages.grid import grid
from beholder.pages.server.served import home

WHY = "Why?"
PREVIEW = "Preview without"
MARKS = 6


def explain_if_asked(search: Search, shown: Round, request: grid.Request | None) -> None:
    """For a grid that has `WHY` among its image actions. The dialog stays until it is dismissed."""
    if request and request.action == WHY:
        st.session_state.why = {"round": shown.id, "image": request.image}
    if (asked := st.session_state.get("why")) and asked["round"] == shown.id:
        _dialog(search, shown, asked)


def _dismiss() -> None:
    st.session_state.pop("why", None)


@st.dialog("Why this image?", width="large", on_dismiss=_dismiss)
def _dialog(search: Search, shown: Round, asked: dict[str, Any]) -> None:
    entry.admit()
    used, image = [*shown.rankings, *shown.steered(True)][-1], asked["image"]
    context = Context(home(), replace(search, attributes=used.attributes))
    why = explanations.explain(context, image)
    picture, parts = st.columns([1, 3], gap="medium")
    with picture:
        grid.picture(image)
        st.metric("Stage 7's probability", f"{why.probability:.0%}")
        ranked = dict(zip(used.images, used.scores, strict=True)).get(image)
        if not used.stage.is_probabilistic:
            st.caption(f"The results are stage {used.stage.value}'s, which this does not explain.")
        elif ranked is not None and f"{ranked:.0%}" != f"{why.probability:.0%}":
            st.caption(f"It was {ranked:.0%} when it was ranked, before your latest changes.")
    with parts:
        _chart(why.parts)
    if why.warning:
        st.warning(why.warning, icon=":material/warning:")
    if not why.influences and "sides" not in asked:
        st.caption("Once you have marked some images, those that matter most will show here.")
        return

    # Listed once, so that a mark stays in place when it is changed.
    up, down = asked.setdefault("sides", [_strongest(why, side) for side in (1, -1)])
    sizes = {each: f"{why.influences.get(each, 0):+.2f}" for each in up + down}
    sizes |= {
        each: f"⚠ {sizes.get(each)}" for each in (why.fragility.images if why.fragility else ())
    }
    if request := grid.request("influences", image):
        asked["left_out"] = request.image
    grid.Grid(
        "influences",
        image,
        [
            grid.Section(up, "Pushed it up", "in log-odds", [sizes[each] for each in up]),
            grid.Section(down, "Pushed it down", "", [sizes[each] for each in down]),
        ],
        context.own_profile.marks,
        grid.Target(context.own_profile.uid),
        context.collection.id,
        summary="Your marks that move it most. You can change them here.",
        image_actions=[PREVIEW],
        across=MARKS + 1,
    ).show()
    if left_out := asked.get("left_out"):
        _preview(context, image, left_out)


def _chart(parts: list[Part]) -> None:
    # As plain Vega-Lite, since Altair's checks would take a third of the dialog's time.
    rows = [{"Part": f"{part.kind}: {part.text}", "Size": part.log_odds} for part in parts]
    colour = {"condition": {"test": "datum.Size > 0", "value": "#15803d"}, "value": "#c2312b"}
    names = {"labelLimit": 320, "labelOverlap": False, "title": None}
    sizes = {"type": "text", "align": "left", "dx": 4, "color": "gray"}
    chart = {
        "transform": [{"calculate": "max(datum.Size, 0)", "as": "End"}],
        "encoding": {
            "x": {
                "field": "Size",
                "type": "quantitative",
                "title": "What its log-odds are made of",
            },
            "y": {"field": "Part", "sort": None, "axis": names},
        },
        "layer": [
            {"mark": "bar", "encoding": {"color": colour}},
            {
                "mark": sizes,
                "encoding": {"x": {"field": "End"}, "text": {"field": "Size", "format": "+.2f"}},
            },
        ],
    }
    st.vega_lite_chart(rows, chart, height=70 + 18 * len(rows))


def _strongest(why: Explanation, side: int) -> list[str]:
    return [image for image, size in why.influences.items() if size * side > 0][:MARKS]


def _preview(context: Context, image: str, left_out: str) -> None:
    preview = explanations.preview(context, image, left_out, MARKS)
    moves = {
        each: f"{'▲' if by > 0 else '▼'} {abs(by)}" if by else "="
        for each, by in preview.moves.items()
    }
    grid.Grid(
        "preview",
        left_out,
        [
            grid.Section(
                [left_out, *moves],
                "The next results",
                "and places moved",
                ["left out", *moves.values()],
            )
        ],
        collection_id=context.collection.id,
        summary=f"Without that mark, this image's probability would be {preview.probability:.0%}.",
        across=MARKS + 1,
        reveal=True,
    ).show()

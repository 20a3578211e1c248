"""The one grid of images, for looking and for marking."""

import functools
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import streamlit as st

from core.judgment import Judgment
from core.workflows import pictures
from core.workflows.marking import Origin

HERE = Path(__file__).parent
SCRIPTS = ("outbox.js", "tiles.js", "grid.js")


@dataclass(frozen=True)
class Section:
    images: Sequence[str]
    title: str = ""
    note: str = ""
    labels: Mapping[str, str] = field(default_factory=dict)
    """A few characters to show on an image."""


@dataclass(frozen=True)
class Target:
    """Where marks go."""

    profile: str
    """Its `uid`."""
    round: int | None = None
    origin: Origin = "page"


@dataclass(frozen=True)
class Request:
    action: str
    image: str | None


def show(
    key: str,
    view: object,
    sections: Sequence[Section],
    marks: Mapping[str, Judgment] | None = None,
    target: Target | None = None,
    collection_id: int | None = None,
    summary: str = "",
    next_label: str | None = None,
    image_actions: Sequence[str] = (),
    across: int = 10,
    reveal: bool = False,
) -> None:
    """Draws the grid, read-only without a `target`. While `view` is the same, so is its cursor.

    A section with a title is a row of `across` images. With `reveal`, a new view is scrolled to.
    Marks go straight to the server; once they are committed, the grid reruns its fragment.
    """
    images = list(dict.fromkeys(image for section in sections for image in section.images))
    if target and target.origin == "study":  # A participant gets no file name, tag or caption.
        described = [pictures.Picture(item, f"Image {n}") for n, item in enumerate(images, 1)]
    else:
        described = pictures.described(images, collection_id)
    data = {
        "view": str(view),
        "sections": [vars(section) for section in sections],
        "pictures": {each.image: vars(each) for each in described},
        "marks": {image: marks[image] for image in images if marks and image in marks},
        "target": target and vars(target),
        "summary": summary,
        "nextLabel": next_label,
        "imageActions": list(image_actions),
        "across": across,
        "reveal": reveal,
        "handled": st.session_state.get(f"{key} handled"),
    }
    component = st.components.v2.component("beholder_grid", **_sources())
    component(key=key, data=data, on_request_change=_nothing, on_saved_change=_nothing)


def picture(image: str) -> None:
    """One image on its own."""
    st.html(f'<img class="beholder-picture" src="beholder/thumbnails/{image}" alt="The image">')


def request(key: str, view: object) -> Request | None:
    """What the user asked for in this view of the grid: "next", or one of `image_actions`.

    The grid asks until `show` tells it that it was heard, and each request is given out once.
    """
    asked = st.session_state.get(key, {}).get("request")
    if not asked or asked["id"] == st.session_state.get(f"{key} handled"):
        return None
    st.session_state[f"{key} handled"] = asked["id"]
    return Request(asked["action"], asked.get("image")) if asked["view"] == str(view) else None


def _nothing() -> None:
    """Streamlit learns the names of a component's state from its callbacks."""


@functools.cache
def _sources() -> dict[str, Any]:
    # An inline component is one module, so the scripts share a scope.
    script = "\n".join((HERE / name).read_text(encoding="utf-8") for name in SCRIPTS)
    return {"js": script, "css": (HERE / "grid.css").read_text(encoding="utf-8")}

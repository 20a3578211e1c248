"""The one grid of images, for looking and for marking."""

import functools
from base64 import b64encode
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import streamlit as st

from beholder.core.judgment import Judgment
from beholder.core.workflows.collections import pictures
from beholder.core.workflows.profiles.marking import Origin
from beholder.pages.frame import entry
from beholder.pages.server.served import home

HERE = Path(__file__).parent
SCRIPTS = ("outbox.js", "tiles.js", "requests.js", "keys.js", "grid.js")
INLINE = 48


@dataclass(frozen=True)
class Section:
    images: Sequence[str]
    title: str = ""
    note: str = ""
    labels: Sequence[str] = ()
    """A few characters to show on each image. One image can be in two places, with two labels."""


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


@dataclass(frozen=True)
class Grid:
    """Marks go straight to the server; once they are committed, the grid reruns its fragment."""

    key: str
    view: object
    """While it is the same, so is the cursor."""
    sections: Sequence[Section]
    marks: Mapping[str, Judgment] | None = None
    target: Target | None = None
    """Without one, the grid is read-only."""
    collection_id: int | None = None
    summary: str = ""
    next_label: str | None = None
    image_actions: Sequence[str] = ()
    across: int = 10
    """The images in a row of a section that has a title."""
    reveal: bool = False
    """A new view is scrolled to."""
    takes_keys: bool = False
    """A new view takes the focus from whatever asked for it."""

    def show(self, after: Callable[[str], "Grid"] | None = None) -> None:
        """`after` gives the grid that follows a view, in less time than a Streamlit run takes.

        The browser then asks it for "next", and the page learns of the new view from `moved_to`.
        """
        state, key = st.session_state, self.key
        is_new = state.get(f"{key} view") != str(self.view)
        state[f"{key} view"], at = str(self.view), moved_to(key)
        data = self._data(inline=is_new and at != str(self.view))
        data |= {"handled": state.get(f"{key} handled"), "at": at, "shortcut": None}
        if after:
            data["shortcut"] = entry.shortcut(key, lambda view: after(view)._data(inline=True))
        component = st.components.v2.component("beholder_grid", **_sources())
        names = {f"on_{name}_change": _nothing for name in ("request", "saved", "at")}
        component(key=key, data=data, **names)  # type: ignore[arg-type]

    def _data(self, inline: bool) -> dict[str, Any]:
        """With `inline`, thumbnails come along, which saves the browser a request for each."""
        images = list(dict.fromkeys(image for section in self.sections for image in section.images))
        marks, target = self.marks or {}, self.target
        if target and target.origin == "study":  # A participant gets no file name, tag or caption.
            described = [pictures.Picture(item, f"Image {n}") for n, item in enumerate(images, 1)]
        else:
            described = pictures.described(home(), images, self.collection_id)
        cached = (
            (image, pictures.cached_thumbnail(home(), image)) for image in images[: INLINE * inline]
        )
        return {
            "view": str(self.view),
            "sections": [vars(section) for section in self.sections],
            "pictures": {each.image: vars(each) for each in described},
            "thumbnails": {image: b64encode(jpeg).decode() for image, jpeg in cached if jpeg},
            "marks": {image: marks[image] for image in images if image in marks},
            "target": target and vars(target),
            "summary": self.summary,
            "nextLabel": self.next_label,
            "imageActions": list(self.image_actions),
            "across": self.across,
            "reveal": self.reveal,
            "takesKeys": self.takes_keys,
        }


def moved_to(key: str) -> str | None:
    """The last view that the browser went to by itself."""
    return st.session_state.get(key, {}).get("at")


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

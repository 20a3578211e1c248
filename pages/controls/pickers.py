"""The only way that a page picks anything. A choice is an id, whatever its label or place."""

from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, TypeVar

import streamlit as st

from beholder.pages.controls.text import plain

Id = TypeVar("Id", bound=Hashable)
Value = TypeVar("Value")


@dataclass
class _Choice:
    id: Any
    label: str = ""
    scope: object = None
    shown: str | None = None
    """The label in the widget, when it was last drawn or read."""
    ids: dict[str, Any] = field(default_factory=dict)
    """By every label that was offered: a browser may still show an old one."""


def pick(
    label: str,
    options: Mapping[Id, str],
    name: str,
    default: Id | None = None,
    scope: object = None,
    on_new: Callable[[str], object] | None = None,
    **looks: Any,
) -> Id | None:
    """The chosen id, at first `default`. If it is gone, says so and gives None.

    `scope` stands for the filters behind the options. When it changes, so may the choice.
    With `on_new`, the user can also type a label that is no option.
    """
    choice, key = _choices().setdefault(name, _Choice(default, scope=scope)), f"pick {name}"
    chosen(name)
    if on_new and (typed := st.session_state.get(key)) and typed not in choice.ids:
        st.session_state[key] = choice.shown
        on_new(typed)
    if choice.id not in options and (choice.id is None or choice.scope not in (scope, None)):
        choice.id = default
    uses = Counter(options.values())
    labels = {id: text if uses[text] == 1 else f"{text} [{id}]" for id, text in options.items()}
    choice.ids |= {text: id for id, text in labels.items()}
    choice.label, choice.scope = labels.get(choice.id, choice.label), scope
    choice.shown = labels.get(choice.id)
    if st.session_state.get(key, "") != choice.shown:
        st.session_state[key] = choice.shown
    st.selectbox(label, list(labels.values()), key=key, accept_new_options=bool(on_new), **looks)
    if choice.id is not None and choice.id not in options:
        gone = f'"{choice.label}" is not there any more.' if choice.label else "That is not there."
        st.warning(plain(f"{gone} Choose another."), icon=":material/warning:")
        return None
    return choice.id


def pick_fixed(
    label: str, options: Iterable[Value], title: Callable[[Value], str] = str, **looks: Any
) -> Value:
    """One of a list that is part of the program, and so never changes."""
    return st.selectbox(label, list(options), format_func=title, **looks)


def pick_many(
    label: str, options: Sequence[str], name: str, default: Sequence[str] = (), **looks: Any
) -> list[str]:
    """Some names. Those that are no options any more stay chosen, for the page to tell."""
    key = f"pick {name}"
    if key not in st.session_state:
        choose_many(name, default)
    offered = list(dict.fromkeys([*options, *st.session_state[key]]))
    return st.multiselect(label, offered, key=key, persist_state="page", **looks)


def choose_many(name: str, names: Iterable[str]) -> None:
    st.session_state[f"pick {name}"] = list(dict.fromkeys(names))


def chosen(name: str) -> Any:
    """A picker's id, also before the picker is drawn. It takes in what the user has just picked."""
    if (choice := _choices().get(name)) is None:
        return None
    picked = st.session_state.get(f"pick {name}")
    if picked != choice.shown and picked in choice.ids:
        choice.id, choice.shown = choice.ids[picked], picked
    return choice.id


def choose(name: str, id: Hashable, label: str = "") -> None:
    """Sets a picker's choice. None leaves it to its default."""
    chosen(name)
    choice = _choices().setdefault(name, _Choice(id))
    choice.id, choice.label, choice.scope = id, label, None


def follow_url(name: str, find: Callable[[str], Hashable]) -> None:
    """In a new tab, chooses what the URL's parameter `name` names. `find` gives its id, or None."""
    if name not in _choices() and (asked := st.query_params.get(name)):
        choose(name, find(asked) or asked, asked)


def publish(name: str, value: object) -> None:
    """Keeps a choice in the URL, for a reload or a colleague."""
    if value is None:
        st.query_params.pop(name, None)
    elif st.query_params.get(name) != str(value):
        st.query_params[name] = str(value)


def number(written: str) -> int | None:
    """An id from a URL."""
    return int(written) if written.isdecimal() and len(written) < 10 else None


def _choices() -> dict[str, _Choice]:
    return st.session_state.setdefault("choices", {})

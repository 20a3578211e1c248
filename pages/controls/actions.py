"""The only way that a page changes anything.

An action is for one subject, the id of what the user sees. Its widgets' keys hold that id and a
count of its successes, so a click can reach no other subject and cannot succeed twice. The work
runs on a thread of its own, since the next click stops the page's run wherever it is.
"""

import functools
import threading
from collections import Counter
from collections.abc import Callable, Iterator
from concurrent.futures import Future, wait
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any, ParamSpec, TypeVar

import streamlit as st

from beholder.core.errors import BeholderError
from beholder.pages.controls import waiting
from beholder.pages.controls.errors import message, show_error
from beholder.pages.controls.text import plain
from beholder.pages.frame import entry

Result = TypeVar("Result")
Arguments = ParamSpec("Arguments")


@dataclass(eq=False)
class _Attempt:
    then: Callable[[Any], object] | None
    outcome: Future[Any] = field(default_factory=Future)
    progress: tuple[str, int, int] = ("Working", 0, 0)

    def run(self, work: Callable[[], object]) -> None:
        try:
            self.outcome.set_result(work())
        except Exception as error:
            self.outcome.set_exception(error)

    def failure(self) -> BaseException | None:
        """Waits for the work, with a bar if it takes a while."""
        with waiting.progress() as report:
            while not wait([self.outcome], 0.3).done:
                report(*self.progress)
        return self.outcome.exception()


@dataclass
class _Ledger:
    """One browser tab's actions, each by its name and subject."""

    successes: Counter[str] = field(default_factory=Counter)
    attempts: dict[str, _Attempt] = field(default_factory=dict)
    results: dict[str, tuple[object, Any]] = field(default_factory=dict)


class Action:
    """`name` says what it does, and `subject` to what. Its work must not call Streamlit."""

    def __init__(self, name: str, subject: object = "") -> None:
        self._ledger, self._visitor = _ledger(), entry.visitor()
        self._name, self._subject, self._id = name, subject, f"{name} {subject}"
        self.key = f"action {self._id} {self._ledger.successes[self._id]}"
        """For its widgets, which a success then empties and a failure leaves as they are."""
        self._button = st.button

    @contextmanager
    def popover(self, label: str, **options: Any) -> Iterator["Action"]:
        """A popover that closes when the action succeeds, or its subject changes."""
        with st.popover(label, key=f"{self.key} popover", **options):
            yield self

    @contextmanager
    def form(self, **options: Any) -> Iterator["Action"]:
        """Fields that are sent with the action's button, or by Enter."""
        self._button = st.form_submit_button  # type: ignore[assignment]
        with st.form(f"{self.key} form", **{"border": False} | options):
            yield self

    def button(
        self,
        label: str,
        work: Callable[[], Result],
        then: Callable[[Result], object] | None = None,
        **options: Any,
    ) -> None:
        """`then` is given the work's result before the page is drawn again."""
        if self._button(label, key=f"{self.key} {label}", **options):
            self.run(work, then)

    def result(self, label: str, work: Callable[[], Result], **options: Any) -> Result | None:
        """A button for work that finds something out. Gives what it last found for this subject."""
        found = self._ledger.results

        def keep(result: Result) -> None:
            found[self._name] = (self._subject, result)

        self.button(label, work, keep, **options)
        subject, result = found.get(self._name, (None, None))
        return result if subject == self._subject else None

    def on_change(
        self, work: Callable[[Any], Result], then: Callable[[Result], object] | None = None
    ) -> dict[str, Any]:
        """The options that make a widget do `work` with each new value."""

        def changed() -> None:
            self._start(functools.partial(work, st.session_state[self.key]), then)
            settle()

        return {"key": self.key, "on_change": changed}

    def run(
        self, work: Callable[[], Result], then: Callable[[Result], object] | None = None
    ) -> None:
        """Draws the page anew on success. On a failure, says why here and lets the page go on."""
        if (failure := self._start(work, then).failure()) is None:
            st.rerun()
        self._ledger.attempts.pop(self._id, None)
        show_error(failure)

    def report(self, step: str, done: int, total: int) -> None:
        """For work that takes a while to say how far it is."""
        self._ledger.attempts[self._id].progress = (step, done, total)

    def _start(self, work: Callable[[], object], then: Callable[[Any], object] | None) -> _Attempt:
        """Starts the work, or joins the attempt that an earlier click started."""
        new, is_admitted = _Attempt(then), entry.visitor() == self._visitor
        attempt = self._ledger.attempts.setdefault(self._id, new)
        if attempt is new and is_admitted:
            threading.Thread(target=new.run, args=[work], daemon=True).start()
        elif attempt is new:
            new.outcome.set_exception(BeholderError("You are signed out. Nothing was changed."))
        return attempt


def settle() -> None:
    """Finishes the actions that were started, before a page shows what they changed."""
    ledger = _ledger()
    for action, attempt in list(ledger.attempts.items()):
        failure = attempt.failure()
        if ledger.attempts.pop(action, None) is None:
            continue
        if failure:
            st.toast(plain(message(failure)), icon=":material/error:", duration="long")
            continue
        ledger.successes[action] += 1
        if attempt.then:
            attempt.then(attempt.outcome.result())


def confirm(*sentences: object) -> None:
    """Tells the user what was done."""
    st.toast(plain(" ".join(map(str, sentences))), icon=":material/check:", duration="long")


def view_button(name: str, label: str, change: Callable[[], Any], **options: Any) -> None:
    """A button that changes only what this tab shows. `change` runs before the page does."""
    st.button(label, key=f"view {name} {label}", on_click=change, **options)


def fragment(draw: Callable[Arguments, None]) -> Callable[Arguments, None]:
    """A part of a page that runs alone, and so has to check access itself."""

    @functools.wraps(draw)
    def checked(*args: Arguments.args, **options: Arguments.kwargs) -> None:
        if entry.visitor() is None:
            st.rerun()
        draw(*args, **options)

    return st.fragment(checked)


def _ledger() -> _Ledger:
    return st.session_state.setdefault("actions", _Ledger())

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
from streamlit.delta_generator import DeltaGenerator

from beholder.core.errors import BeholderError
from beholder.pages.controls import waiting
from beholder.pages.controls.errors import message, show_error
from beholder.pages.controls.text import plain
from beholder.pages.frame import entry

CHANGED = "Nothing was done: this has changed since the page showed it."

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
        # A place for the bar moves what is below it, and a widget that moves loses the focus.
        if not wait([self.outcome], 0.5).done:
            with waiting.progress() as report:
                while not wait([self.outcome], 0.2).done:
                    report(*self.progress)
        return self.outcome.exception()


@dataclass
class _Ledger:
    """One browser tab's actions, each by its name and subject."""

    successes: Counter[str] = field(default_factory=Counter)
    attempts: dict[str, _Attempt] = field(default_factory=dict)
    seen: dict[str, object] = field(default_factory=dict)
    results: dict[str, tuple[object, Any]] = field(default_factory=dict)
    unanswered: str | None = None
    """An action that was clicked, and has not been drawn since."""


class Action:
    """`name` says what it does, and `subject` to what. Its work must not call Streamlit.

    `state` is what the page says of the subject, or fills a form with. If that has changed by the
    time of the click, the user is asked to look again.
    """

    def __init__(self, name: str, subject: object = "", state: object = None) -> None:
        self._ledger, self._visitor = _ledger(), entry.visitor()
        self._name, self._subject, self._state = name, subject, state
        self._id = f"{name} {subject}"
        self._turn = self._ledger.successes[self._id]
        self.key = f"action {self._id} {self._turn}"
        """For its widgets, which a success then empties and a failure leaves as they are."""
        self._form_errors: list[BaseException] | None = None
        self._error_places: dict[str | None, DeltaGenerator] = {}

    @contextmanager
    def popover(self, label: str, **options: Any) -> Iterator["Action"]:
        """A popover that closes when the action succeeds, or its subject changes."""
        with st.popover(label, key=f"{self.key} popover", **options):
            yield self

    @contextmanager
    def form(self, **options: Any) -> Iterator["Action"]:
        """Fields that are sent with the action's button, or by Enter."""
        self._form_errors = errors = list[BaseException]()
        with st.form(f"{self.key} form", **{"border": False} | options):
            yield self
            for error in errors:
                with self._error_places.get(getattr(error, "field", None)) or st.empty():
                    show_error(error)

    def errors_of(self, field: str) -> None:
        """In a long form, keeps this place for errors about one field."""
        self._error_places[field] = st.empty()

    def button(
        self,
        label: str,
        work: Callable[[], Result],
        then: Callable[[Result], object] | None = None,
        **options: Any,
    ) -> None:
        """`then` is given the work's result before the page is drawn again."""
        key, seen, is_form = f"{self.key} {label}", self._ledger.seen, self._form_errors is not None
        is_stale = key in st.session_state and seen.get(key) != self._state
        draw: Any = st.form_submit_button if is_form else st.button
        is_clicked = draw(label, key=key, on_click=self._clicked, **options)
        # A form's fields hold what they were first filled with, however often it is drawn.
        if is_clicked or not (is_stale and is_form):
            seen[key] = self._state
        if is_clicked and is_stale:
            self._fail(BeholderError(f"{CHANGED} To go on all the same, click once more."))
        elif is_clicked:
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
        self,
        value: object,
        work: Callable[[Any], Result],
        then: Callable[[Result], object] | None = None,
    ) -> dict[str, Any]:
        """The options that make a widget show a stored `value`, and do `work` with each new one."""
        key = f"value {self._id}"  # The same after a success, so the widget keeps the focus.

        def changed() -> None:
            settle()
            self._start(functools.partial(work, st.session_state[key]), then)
            settle()

        if st.session_state.get(key) != value:
            st.session_state[key] = value
        return {"key": key, "on_change": changed}

    def run(
        self, work: Callable[[], Result], then: Callable[[Result], object] | None = None
    ) -> None:
        """Draws the page anew on success. On a failure, says why here and lets the page go on."""
        if (failure := self._start(work, then).failure()) is None:
            st.rerun()
        self._ledger.attempts.pop(self._id, None)
        self._fail(failure)

    def report(self, step: str, done: int, total: int) -> None:
        """For work that takes a while to say how far it is."""
        self._ledger.attempts[self._id].progress = (step, done, total)

    def _clicked(self) -> None:
        if self._turn == self._ledger.successes[self._id]:
            self._ledger.unanswered = self._id

    def _fail(self, error: BaseException) -> None:
        self._ledger.unanswered = None
        if self._form_errors is None:
            show_error(error)
        else:
            self._form_errors.append(error)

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
        if ledger.unanswered == action:
            ledger.unanswered = None
        if failure:
            _warn(message(failure))
            continue
        ledger.successes[action] += 1
        if attempt.then:
            attempt.then(attempt.outcome.result())


@contextmanager
def page() -> Iterator[None]:
    """Around a page's run. Says so if a click found its action gone."""
    settle()
    ledger = _ledger()
    try:
        yield
        if ledger.unanswered:
            _warn(CHANGED)
    finally:
        ledger.unanswered = None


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


def _warn(text: str) -> None:
    st.toast(plain(text), icon=":material/error:", duration="long")


def _ledger() -> _Ledger:
    return st.session_state.setdefault("actions", _Ledger())

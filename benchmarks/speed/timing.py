"""Clocks for a command and for a page."""

import shutil
import subprocess
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import numpy as np
from playwright.sync_api import Page, sync_playwright

from benchmarks.datasets import show

REPEATS = 20
UNTIL_PAINTED = Path(__file__).with_name("until_painted.js").read_text(encoding="utf-8")


def command(place: Path, title: str | None, *arguments: object) -> float:
    started = time.perf_counter()
    line = [sys.executable, "-m", "beholder", *map(str, arguments)]
    if (done := subprocess.run(line, capture_output=True, text=True, cwd=place)).returncode:
        raise RuntimeError(done.stderr)
    seconds = time.perf_counter() - started
    if title:
        show(f"{title} (s)", [seconds], ".1f")
    return seconds


@contextmanager
def browser() -> Iterator[Page]:
    with sync_playwright() as playwright:
        chromium = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = chromium.new_page(viewport={"width": 1366, "height": 768})
        page.set_default_timeout(120_000)
        yield page


def painted(
    page: Page, act: Callable[[], None], selector: str = ".tile img", new: int = 1
) -> float:
    """Milliseconds from the act's first key or click until `new` other images are on screen."""
    page.wait_for_timeout(600)
    page.evaluate(UNTIL_PAINTED, [selector, new])
    act()
    return float(page.evaluate("window.painted"))


def settled(page: Page, act: Callable[[], None], text: str) -> float:
    """Milliseconds from the act's first key or click until its run has ended, with `text` shown."""
    page.wait_for_timeout(600)
    page.evaluate(Path(__file__).with_name("until_settled.js").read_text(encoding="utf-8"), text)
    act()
    return float(page.evaluate("window.settled"))


def spread(title: str, milliseconds: Sequence[float]) -> None:
    show(f"{title} (ms, median and p95)", np.percentile(milliseconds, [50, 95]), ".0f")

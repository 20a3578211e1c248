"""The commands and the Search page on a grown collection, beside a plain Streamlit page."""

import json
import subprocess
import sys
import time
from functools import partial
from pathlib import Path

import numpy as np
from playwright.sync_api import Page

from beholder.core.encoders.models import Model
from beholder.core.vectors import top, unit
from beholder.core.workflows.collections import embeddings
from beholder.pages.server.served import home
from benchmarks.app_server import App
from benchmarks.datasets import show
from benchmarks.speed.grown import ADD, QUERY, grow
from benchmarks.speed.timing import REPEATS, browser, command, painted, spread

BOX = "What are you looking for?"
QUERIES = (QUERY, "a peaceful scene", "a golden retriever")
PLAIN = (
    *(sys.executable, "-m", "streamlit", "run", str(Path(__file__).with_name("plain_page.py"))),
    *("--browser.gatherUsageStats=false", "--server.fileWatcherType=none"),
    *("--runner.postScriptGC=false", "--server.address=127.0.0.1", "--server.port"),
)


def measure(place: Path, size: int) -> None:
    grow(place, size)
    commands(place)
    show("of the top 24, the share that an exact scan has too", [_agreement(place)], ".2f")
    with browser() as page:
        own_clicks(place, page)
        plain_clicks(place, page)


def commands(place: Path) -> None:
    run = partial(command, place)
    run("add --vectors", *ADD)
    run("add again", "add", "set", "images")
    for user in ("find", "teach"):
        run(None, "mark", "set", QUERY, "200.csv", "--user", user)
    run("mark, 1,000 rows", "mark", "set", QUERY, "1000.csv", "--user", "many")
    run(None, "search", "set", "the vocabulary is embedded once")
    run("search, new words", "search", "set", QUERY, "--user", "many")
    run("search, known words", "search", "set", QUERY, "--user", "many")
    run("explain", "explain", "set", QUERY, "0/0.jpg", "--user", "many")
    run("doubts", "doubts", "set", QUERY, "--user", "many")
    run("label", "label", "set", QUERY, "--user", "many", "--out", "labels.csv")
    run("sessions", "sessions")
    run("backup", "backup", "backup.zip")


def _agreement(place: Path) -> float:
    """Stage 1 against float64 arithmetic on the vectors as they were given."""
    stored, shares = np.load(place / "vectors.npz"), []
    queries = embeddings.text_vectors(home(), Model.CLIP, QUERIES).astype(float)
    parts = np.array_split(stored["vectors"], 100)
    exact = np.concatenate([unit(part.astype(float)) @ queries.T for part in parts])
    for query, scores in zip(QUERIES, exact.T, strict=True):
        line = [sys.executable, "-m", "beholder", "search", "set", query, "--stage", "1", "--json"]
        found = [each["file"] for each in json.loads(subprocess.check_output(line))["results"]]
        shares.append(np.isin(found, stored["files"][top(scores, 24)]).mean())
    return float(np.mean(shares))


def own_clicks(place: Path, page: Page) -> None:
    def search(user: str) -> None:
        page.goto(f"{app.url}/?user={user}")
        page.get_by_label(BOX).fill(QUERY)
        page.keyboard.press("Enter")
        page.locator(".tile").first.focus()

    def next_batch() -> float:
        """A marks all 24, and Enter follows at once, so that saving them is timed too."""
        return painted(page, partial(page.keyboard.type, "a\n"), new=24)

    def new_query(number: int) -> float:
        page.get_by_label(BOX).fill(f"a garden with {number} ponds")
        return painted(page, partial(page.keyboard.press, "Enter"), new=24)

    def why(number: int) -> float:
        ask = partial(page.locator(".tile").nth(number).press, "w")
        spent = painted(page, ask, ".row .tile img")
        page.keyboard.press("Escape")
        page.get_by_role("dialog").wait_for(state="detached")
        return spent

    started = time.perf_counter()
    with App(place) as app:
        page.goto(f"{app.url}/?user=find")
        page.get_by_label(BOX).wait_for()
        show("start to a usable page (s)", [time.perf_counter() - started], ".1f")
        search("find")
        show("start to the first results (s)", [time.perf_counter() - started], ".1f")
        page.wait_for_timeout(5000)
        spread("next batch, Find", [next_batch() for _ in range(REPEATS)])
        spread("a new query", [new_query(number) for number in range(REPEATS)])
        search("teach")
        page.get_by_role("radio", name="Teach").click()
        page.get_by_text("chosen to teach").wait_for()
        page.locator(".tile").first.focus()
        spread("next batch, Teach", [next_batch() for _ in range(REPEATS)])
        search("many")
        spread("why this image, 1,000 marks", [why(number) for number in range(REPEATS)])
        status = Path(f"/proc/{app.process.pid}/status").read_text()
        show(
            "the server's peak memory (GB)",
            [int(status.split("VmHWM:")[1].split()[0]) / 976_562],
            ".1f",
        )


def plain_clicks(place: Path, page: Page) -> None:
    with App(place, PLAIN, PYTHONPATH=str(Path(__file__).parents[2])) as app:
        page.goto(app.url)
        page.get_by_test_id("stImage").nth(23).wait_for()
        page.wait_for_timeout(5000)
        click = page.get_by_role("button", name="Next batch").click
        # A place may get the same thumbnail twice running.
        times = [painted(page, click, "[data-testid=stImage] img", 23) for _ in range(REPEATS)]
        spread("next batch, the plain page", times)

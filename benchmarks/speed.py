"""Times through the command line and through Chromium, at 1,200 and at 100,000 images.

python -m benchmarks.speed DATA

The large collection repeats EuroSAT's files, with vectors grown from theirs by mixing and noise.
"""

import os
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import numpy as np
from playwright.sync_api import Page, sync_playwright

from benchmarks.app_server import App
from benchmarks.datasets import folder, show

QUERY = "a satellite photo of river"
REPEATS = 20
# Resolves to the milliseconds from a key press until the images under `selector` are painted.
UNTIL_PAINTED = Path(__file__).with_name("until_painted.js").read_text(encoding="utf-8")


def grow(size: int, place: Path) -> None:
    """Writes images, their vectors, and tables of 200 and 1,000 marks."""
    random, stored = np.random.default_rng(0), np.load(folder("eurosat") / "clip.npz")
    real, sources = stored["vectors"].astype(np.float32), np.arange(size) % len(stored["files"])
    contents = [(folder("eurosat") / "images" / file).read_bytes() for file in stored["files"]]
    files = [f"{n // 1000}/{n}.jpg" for n in range(size)]
    for file, source in zip(files, sources, strict=True):
        (place / "images" / file).parent.mkdir(parents=True, exist_ok=True)
        (place / "images" / file).write_bytes(contents[source] + file.encode())
    vectors = 0.7 * real[sources] + 0.3 * random.choice(real, size)
    np.savez(place / "v.npz", files=files, vectors=vectors + random.normal(0, 0.08, vectors.shape))
    is_river = np.char.startswith(stored["files"], "River")[sources]
    for count in (200, 1000):
        rows = (f"{files[n]},{is_river[n]}\n" for n in random.permutation(size)[:count])
        (place / f"{count}.csv").write_text("file,mark\n" + "".join(rows))


def commands(place: Path) -> Iterator[tuple[str, float]]:
    def run(*arguments: object) -> float:
        started = time.perf_counter()
        command = [sys.executable, "-m", "beholder", *map(str, arguments)]
        subprocess.run(command, check=True, capture_output=True, cwd=place)
        return time.perf_counter() - started

    yield "add --vectors", run("add", "set", "images", "--vectors", "v.npz")
    yield "add again", run("add", "set", "images")
    run("mark", "set", QUERY, "200.csv", "--user", "few")
    yield "mark, 1,000 rows", run("mark", "set", QUERY, "1000.csv", "--user", "many")
    run("search", "set", "the vocabulary is embedded once")
    yield "search, new words", run("search", "set", QUERY, "--user", "few")
    yield "search, known words", run("search", "set", QUERY, "--user", "few")
    yield "explain, 1,000 marks", run("explain", "set", QUERY, "0/0.jpg", "--user", "many")
    yield "doubts, 1,000 marks", run("doubts", "set", QUERY, "--user", "many")
    yield "label", run("label", "set", QUERY, "--user", "few", "--out", "labels.csv")
    yield "sessions", run("sessions")


def clicks(page: Page, url: str) -> Iterator[tuple[str, list[float]]]:
    def painted(act: Callable[[], None], selector: str = ".tile img") -> float:
        page.wait_for_timeout(400)
        page.evaluate(UNTIL_PAINTED, selector)
        act()
        return float(page.evaluate("window.painted"))

    def search(user: str) -> None:
        page.goto(f"{url}/?user={user}")
        page.get_by_label("What are you looking for?").fill(QUERY)
        page.keyboard.press("Enter")
        page.locator(".tile").first.wait_for(timeout=120_000)

    def next_batch() -> float:
        page.locator(".tile").first.press("n")
        return painted(partial(page.keyboard.press, "Enter"))

    def new_query(number: int) -> float:
        page.get_by_label("What are you looking for?").fill(f"a field with {number} ponds")
        return painted(partial(page.keyboard.press, "Enter"))

    def why(number: int) -> float:
        spent = painted(partial(page.locator(".tile").nth(number).press, "w"), ".row .tile img")
        page.keyboard.press("Escape")
        page.get_by_role("dialog").wait_for(state="detached")
        return spent

    search("few")
    page.wait_for_timeout(20_000)  # For the model, which loads behind the page.
    yield "next batch, Find, 200 marks", [next_batch() for _ in range(REPEATS)]
    page.get_by_role("radio", name="Teach").click()
    page.get_by_text("chosen to teach").wait_for()
    yield "next batch, Teach, 200 marks", [next_batch() for _ in range(REPEATS)]
    page.get_by_role("radio", name="Find").click()
    yield "a new query", [new_query(number) for number in range(REPEATS)]
    search("many")
    yield "why this image, 1,000 marks", [why(number) for number in range(REPEATS)]


if __name__ == "__main__":
    for size in map(int, sys.argv[2:] or (1_200, 100_000)):
        with tempfile.TemporaryDirectory() as scratch:
            place = Path(scratch)
            os.environ["BEHOLDER_HOME"] = str(place / "home")
            grow(size, place)
            for title, seconds in commands(place):
                show(f"{size:,}: {title} (s)", [seconds], ".1f")
            with App(place) as app, sync_playwright() as playwright:
                browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
                for title, times in clicks(browser.new_page(), app.url):
                    show(
                        f"{size:,}: {title} (ms, median and p95)",
                        np.percentile(times, [50, 95]),
                        ".0f",
                    )

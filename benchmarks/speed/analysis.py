"""The Analyzer on 13,000 images with 73 tags: LFW's, repeated, with random errors."""

import csv
from pathlib import Path

import numpy as np

from beholder.core.tables.writing import csv_bytes
from benchmarks.app_server import App
from benchmarks.datasets import folder, show
from benchmarks.speed.grown import ADD, grow
from benchmarks.speed.timing import browser, command, settled, spread


def measure(place: Path) -> None:
    files, random = grow(place, 13_000), np.random.default_rng(0)
    headings, *rows = csv.reader((folder("lfw") / "attributes.csv").read_text().splitlines())
    tags = [[file, *rows[n % len(rows)][3:76]] for n, file in enumerate(files)]
    (place / "tags.csv").write_bytes(csv_bytes(["file", *headings[3:76]], tags))
    results = [(file, random.random() > 0.05) for file in files]
    (place / "run.csv").write_bytes(csv_bytes(["image", "correct"], results))
    command(place, "add with tags", *ADD, "--tags", "tags.csv")
    command(place, "analyze", "analyze", "set", "run.csv")
    with browser() as page, App(place) as app:
        page.goto(f"{app.url}/collections")
        page.wait_for_timeout(8000)
        link = page.get_by_test_id("stTopNavLink").filter(has_text="Analyzer").first
        show("opening the run (ms)", [settled(page, link.click, "13,000")], ".0f")
        page.wait_for_timeout(2000)
        times = []
        for tag in headings[10:20]:
            page.get_by_role("combobox", name="Any of").click()
            page.get_by_role("combobox", name="Any of").fill(tag)
            option = page.get_by_role("option", name=tag, exact=True).first
            times.append(settled(page, option.click, "right"))
            page.keyboard.press("Escape")
        spread("a selection", times)

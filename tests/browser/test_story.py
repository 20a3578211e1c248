"""The main job, from an empty home, with the real model."""

import re
import sqlite3

from playwright.sync_api import expect

from beholder.core.learning.stage import Stage
from beholder.core.samples.cartoons import draw_sample
from beholder.core.samples.cartoons.traits import choose_traits
from beholder.core.workflows.collections import indexing
from beholder.pages.server.served import home
from tests.conftest import FACES, GUILTY, face


def stage_rows(page):
    expect(page.locator("section.row")).to_have_count(len(Stage))
    return [page.files(row) for row in page.locator("section.row").all()]


def test_marks_made_today_steer_every_stage_another_day(
    page, app, faces_folder, tagged, empty_home, tmp_path
):
    meant = tagged["beard"]  # Nothing in the query says so.
    page.goto(app.url)
    page.enter("Folder", str(faces_folder))
    page.sees(re.compile(r"Embedding.* left"))
    page.goto("about:blank")
    page.goto(f"{app.url}/collections")
    expect(page.get_by_text(f"Added {FACES} images")).to_be_visible(timeout=600_000)

    page.start(app)
    page.sees("Using offline attributes")
    expect(page.tiles.first).to_be_in_viewport(ratio=1)
    page.visit("Compare")
    baseline = stage_rows(page)[0]
    page.judge(meant)
    expect(page.get_by_text("10 of 10 judged")).to_have_count(len(Stage))
    expect(page.locator("section.row").first).to_contain_text(
        f"P@10 {len(meant & set(baseline)) / 10}"
    )
    page.visit("Search")
    page.sees("Next batch")
    page.changes_batch(lambda: page.click("Next batch"))
    page.judge(meant)
    page.click("Save session")
    page.get_by_label("Notes").fill("Guilt has a beard")
    page.enter("Name", "Monday")
    page.sees("Go on with one of your concepts")

    app.kill()
    with sqlite3.connect(empty_home / "beholder.db") as database:
        database.execute("UPDATE sessions SET active_at = datetime(active_at, '-1 day')")
    draw_sample(tmp_path / "more", FACES + 64)  # Yesterday's marks used up the bearded ones.
    for seen in faces_folder.glob("*.jpg"):
        (tmp_path / "more" / seen.name).unlink()
    indexing.add(home(), "more", tmp_path / "more")
    meant = {face(n + 1) for n in range(FACES + 64) if choose_traits(n).beard}
    page.goto("about:blank")
    app.start()

    page.goto(f"{app.url}/compare")
    page.click(GUILTY)
    baseline, *steered = stage_rows(page)
    page.changes_batch(page.get_by_text("With my profile").click)
    same_baseline, *unsteered = stage_rows(page)
    assert same_baseline == baseline
    pairs = list(zip(steered, unsteered, strict=True))
    assert all(with_profile != without for with_profile, without in pairs)
    gains = [len(meant & set(one)) - len(meant & set(other)) for one, other in pairs]
    assert min(gains) > 0

    page.visit("Sessions")
    page.choose("Session", "Monday")
    page.sees("Guilt has a beard")
    page.sees(re.compile(r"Mean P@5 0\.\d\d, P@10 0\.\d\d"))
    page.choose("As it was shown", "compare")
    assert len(stage_rows(page)) == len(Stage)
    page.click("Across sessions", "tab")
    page.sees("Wilcoxon p")

import csv

import pytest
from playwright.sync_api import expect

from tests.conftest import FACES, face

pytestmark = pytest.mark.usefixtures("faces")


def test_teach_audit_and_export_labels(page, app, tagged):
    page.start(app)
    page.changes_batch(lambda: page.click("Teach", "radio"))
    page.sees("so no P@10")
    page.judge(tagged["glasses"])
    page.visit("Concepts")
    page.click("Label everything", "tab")
    page.sees("Just below")
    page.click("Audit 48 images")
    expect(page.tiles).to_have_count(48)
    page.judge(tagged["glasses"])
    page.click("See the estimates")
    page.sees("90% interval")
    page.click("Export")
    with page.expect_download() as download:
        page.click("CSV", "link")
    sources = [row["source"] for row in csv.DictReader(download.value.path().open())]
    assert (len(sources), sources.count("mark")) == (FACES, 24 + 48)


def test_examples_and_the_group_steer_a_search(page, app, mark, tagged, faces_folder):
    page.start(app)
    mark({face(n): face(n) in tagged["hat"] for n in range(1, FACES)}, "bo")
    page.reload()
    page.click("Options")
    page.get_by_text("Start from the group (1 other user)").click()
    page.sees("It starts from 1 other user")
    page.keyboard.press("Escape")
    page.click("Example")
    page.locator("input[type=file]").set_input_files(faces_folder / face(1))
    page.click("Add it to this concept")
    page.sees("Your profile has 1 mark")
    chosen = page.files()[0]
    page.tiles.first.press("m")
    expect(page.get_by_label("What are you looking for?")).to_have_value(f"Like {chosen}")

"""The Python API beside a running app, and its thumbnails in a browser."""

import shutil

import pytest
from playwright.sync_api import expect

import beholder
from tests.conftest import GUILTY, face

pytestmark = pytest.mark.filterwarnings("ignore::beholder.BeholderWarning")


def test_python_and_a_running_app_see_each_others_marks(faces, app, page):
    with beholder.open() as home:
        profile = home.profile(GUILTY, "ann")
        page.start(app)
        with page.expect_response("**/beholder/marks"):
            page.tiles.first.click()
        assert list(profile.marks()["mark"]) == ["relevant"]
        assert profile.marks()["file"][0] not in list(profile.search("faces")["file"])

        hat = home.profile("a hat", "ann")
        hat.mark("faces", {face(1): True})
        hat.rename("Named in Python")
        page.visit("Concepts")
        page.choose("Concept", "Named in Python")
        expect(page.get_by_role("combobox", name="Concept")).to_have_value("Named in Python")


def test_a_files_name_stays_text_among_the_thumbnails(cached, faces_folder, page, tmp_path):
    name = "<img src=x onerror=throw(1)> & 'more'.jpg"
    (tmp_path / "odd").mkdir()
    shutil.copy(faces_folder / face(1), tmp_path / "odd" / name)
    with beholder.open() as home:
        page.set_content(home.add("odd", tmp_path / "odd").images()._repr_html_())
    expect(page.locator("figcaption")).to_have_text(f"0 {name}")
    expect(page.locator("img")).to_have_js_property("naturalWidth", 256)

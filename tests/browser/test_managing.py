import shutil
import zipfile

from playwright.sync_api import expect

from beholder.core.workflows.profiles import profiles
from beholder.core.workflows.sessions import sessions
from beholder.core.workflows.sessions.sessions import Filter
from beholder.pages.server.served import home
from tests.conftest import GUILTY, face


def test_a_bad_folder_gets_a_message_and_a_zip_becomes_a_collection(
    cached, page, app, faces_folder, tmp_path
):
    page.goto(app.url)
    page.enter("Folder", str(tmp_path / "nowhere"))
    page.sees("There is no folder")
    page.click("Upload", "tab")
    archive = shutil.make_archive(tmp_path / "faces", "zip", faces_folder)
    with page.expect_response(lambda response: "upload_file" in response.url):
        page.locator("input[type=file]").set_input_files(archive)
    page.click("Add uploads")
    page.sees("Added 96 images")
    page.get_by_text("Look inside").click()
    page.choose("Tag", "guilty (12)")
    expect(page.tiles).to_have_count(12)


def test_a_concepts_marks_can_be_changed_and_it_can_be_renamed_merged_and_deleted(
    faces, mark, page, app
):
    mark({face(1): "yes"}, concept="other")
    mark({face(2): "yes", face(3): "yes"})
    page.goto(f"{app.url}/concepts")
    page.sees("2 relevant")
    page.tiles.first.get_by_label("Irrelevant").click()
    page.sees("1 relevant · 1 irrelevant")
    expect(page.tiles).to_have_count(2)
    page.click("Rename")
    page.enter("New name", "*guilt*")
    expect(page.get_by_role("combobox", name="Concept")).to_have_value("*guilt*")
    page.click("Merge")
    page.click("Merge these concepts")
    page.sees("2 relevant · 1 irrelevant")
    assert profiles.require(home(), "ann", GUILTY).name == "other"
    page.click("Delete")
    page.sees("its 3 marks")
    page.click("Delete this concept")
    page.sees("No concepts yet")


def test_a_session_can_be_exported_resumed_and_deleted(faces, beholder, mark, page, app):
    files = beholder.files("faces", GUILTY, "--user", "ann", "--stage", 3)
    mark({files[0]: "yes"})
    sessions.save(home(), sessions.current(home(), "ann").id, "Monday", "")
    page.goto(f"{app.url}/sessions")
    page.click("Export")
    with page.expect_download() as download:
        page.click("TREC qrels and runs", "link")
    assert "qrels.txt" in zipfile.ZipFile(download.value.path()).namelist()
    page.keyboard.press("Escape")
    page.click("Resume")
    page.sees("Next batch")
    assert page.files() == files and sessions.current(home(), "ann").name == "Monday"
    page.visit("Sessions")
    page.click("Delete")
    page.click("Delete this session")
    page.sees("No sessions here")
    assert not sessions.matching(home(), Filter()) and profiles.require(home(), "ann", GUILTY).marks

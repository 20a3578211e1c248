import pytest
from playwright.sync_api import expect

from beholder.core.workflows.profiles import profiles
from beholder.pages.server.served import home
from tests.conftest import GUILTY, face


@pytest.fixture
def slip(faces, mark, tagged):
    slip = min(tagged["beard"])
    mark({face(n): face(n) in tagged["beard"] for n in range(1, 61)} | {slip: "no"})
    return slip


def test_a_result_is_explained_and_a_mark_previewed_and_changed_there(slip, page, app):
    page.goto(app.url)
    page.click(GUILTY)
    expect(page.tiles).to_have_count(24)
    files = page.files()
    page.tiles.first.press("w")
    page.sees("Pushed it up")
    dialog = page.get_by_role("dialog")
    strongest = dialog.locator(".tile").first
    expect(strongest.locator(".label")).to_contain_text("+0.")
    strongest.press("p")
    page.sees("Without that mark")
    strongest.press("u")
    expect(strongest.locator(".label")).to_have_text("+0.00")
    assert profiles.require(home(), "ann", GUILTY).counts["unsure"] == 1
    page.keyboard.press("Escape")
    expect(dialog).to_have_count(0)
    assert page.files() == files


@pytest.mark.parametrize(("key", "outcome", "relevant"), [("k", "kept", 0), ("f", "flipped", 1)])
def test_a_doubtful_mark_is_settled_with_a_key_and_not_raised_again(
    slip, page, app, key, outcome, relevant
):
    before = profiles.require(home(), "ann", GUILTY).counts["relevant"]
    page.goto(f"{app.url}/concepts")
    page.click("Doubtful marks", "tab")
    page.sees("reviewed")
    assert page.files()[0] == slip
    page.tiles.first.press(key)
    expect(page.tiles.first.locator(".label")).to_have_text(outcome)
    assert profiles.require(home(), "ann", GUILTY).counts["relevant"] == before + relevant
    page.click("Look again")
    expect(page.get_by_label(slip)).to_have_count(0)


def test_a_phrase_becomes_an_attribute_and_history_is_shown(slip, page, app):
    page.goto(f"{app.url}/concepts")
    page.click("In words", "tab")
    page.sees("Features that go with your marks")
    page.click("a full beard")
    expect(page.get_by_role("button", name="a full beard")).to_be_disabled()
    assert [edit.text for edit in profiles.require(home(), "ann", GUILTY).edits] == ["a full beard"]
    page.click("Over time", "tab")
    page.sees("new: a full beard")
    page.sees("Rose most")

"""What a page picks stays picked, what was typed stays typed, and what it says is true."""

import json

import pytest
from playwright.sync_api import expect

from beholder.core.classifier import load
from beholder.core.workflows.collections import indexing
from beholder.core.workflows.profiles import invitations, profiles
from beholder.core.workflows.sessions import sessions
from beholder.core.workflows.studies import lifecycle, participants
from beholder.pages.server.served import home
from benchmarks.app_server import App
from benchmarks.simulated_participant import take_session
from tests.browser.conftest import PASSWORD
from tests.conftest import GUILTY, every_row, face
from tests.llm_server import serving
from tests.test_studies import launch

pytestmark = pytest.mark.usefixtures("faces")


def picker(page, label):
    return page.get_by_role("combobox", name=label)


def test_a_picker_follows_a_rename_and_says_when_its_choice_is_gone(mark, page, app):
    for number in (1, 2, 3):
        mark({face(number): "yes"}, concept=f"c{number}")
    page.goto(f"{app.url}/concepts?of=c2")
    page.sees("1 relevant")
    profiles.rename(profiles.require(home(), "ann", "c2"), "two")
    page.click("Attributes", "tab")
    expect(picker(page, "Concept")).to_have_value("two")
    page.click("Delete")
    profiles.delete(profiles.require(home(), "ann", "two"))
    page.click("Delete this concept")
    page.sees('"two" is not there any more')
    assert set(profiles.taught(home(), "ann")) == {"c1", "c3"}


def test_an_input_error_keeps_the_page_and_what_was_typed(page, app):
    page.start(app)
    page.click("Save session")
    page.get_by_label("Notes").fill("An hour's notes")
    page.enter("Name", "x" * 101)
    page.sees("the limit is 100")
    expect(page.tiles).to_have_count(24)
    page.enter("Name", "Monday")
    page.sees("Saved.")
    assert sessions.matching(home(), sessions.Filter())[0].notes == "An hour's notes"


def test_a_launched_study_is_deleted_only_by_its_name(page, app):
    study = launch()
    page.goto(f"{app.url}/studies")
    page.click("Delete")
    page.enter("Type its name to confirm", "another")
    page.sees("To delete it, type its name")
    assert lifecycle.every(home()) == [study]


def test_a_chosen_collection_beats_the_one_that_was_searched_last(page, app, faces_folder):
    indexing.add(home(), "few", faces_folder, subset=30)
    page.start(app)
    page.goto(f"{app.url}/?collection=faces")
    page.sees("Next batch")
    expect(picker(page, "Collection")).to_have_value("faces")
    page.goto(f"{app.url}/collections")
    page.get_by_role("button", name="Search", exact=True).first.click()
    page.sees("Next batch")
    expect(picker(page, "Collection")).to_have_value("few")


def test_keys_after_a_search_or_a_blind_check_go_to_the_results(page, app):
    page.start(app)
    page.keyboard.type("yn")
    page.sees("2 of 10 judged")
    page.changes_batch(lambda: page.click("Blind check"))
    page.keyboard.press("y")
    page.sees("(1 done)")
    expect(page.get_by_text("in earlier rounds")).to_have_count(0)
    page.changes_batch(lambda: page.keyboard.press("Enter"))
    assert [row.kind for row in every_row()["rounds"]] == ["find", "blind", "find"]
    assert list(profiles.taught(home(), "ann")) == [GUILTY]


def test_the_notice_and_the_list_describe_the_ranking_on_screen(page, tmp_path):
    with serving() as llm, App(tmp_path, BEHOLDER_LLM_URL=llm.url) as app:
        llm.may_answer.clear()
        page.start(app)
        llm.may_answer.set()
        page.sees("Rank again")
        page.sees("Using offline attributes")
        page.changes_batch(lambda: page.click("Rank again"))
        page.tiles.first.press("y")
        page.sees("1 of 10 judged")
        llm.status = 500
        page.reload()
        page.click("Attributes")
        page.sees("eyes glancing sideways")
        expect(page.get_by_text("Using offline attributes")).to_have_count(0)


def test_marks_that_cannot_be_sent_hold_up_no_others(page, tmp_path):
    study, invitation = launch(), invitations.invite(home(), "bo")
    with App(tmp_path, BEHOLDER_OWNER_PASSWORD=PASSWORD) as app:
        page.goto(f"{app.url}/beholder/enter/{invitation.token}")
        page.enter("What are you looking for?", GUILTY)
        page.sees("Next batch")
        invitations.revoke(home(), invitation)
        page.tiles.first.press("y")
        page.sees("1 not saved yet")
        page.goto(participants.link(app.url, study.token))
        page.click("I agree")
        page.sees("Session 1 of")
        page.settles()
        page.click("Start")
        page.tiles.first.wait_for()
        broken = {"id": "a broken one", "profile": participants.every(study)[0].token, "image": 7}
        for key, value in enumerate(["{", json.dumps(broken)]):
            page.evaluate("([k, v]) => localStorage.setItem(`beholder.mark.${k}`, v)", [key, value])
        page.keyboard.press("a")
        page.sees("All marked")
        page.changes_batch(lambda: page.keyboard.press("Enter"))
    assert not profiles.require(home(), "bo", GUILTY).marks


def test_the_owner_is_not_taken_for_their_only_labeller(page, tmp_path):
    invitations.invite(home(), "bo")
    with App(tmp_path, BEHOLDER_OWNER_PASSWORD=PASSWORD) as app:
        page.sign_in(app)
        page.sees("Who is searching?")


def test_a_participant_can_copy_what_they_are_shown(page, app):
    consent = "Ask lab@example.org, or see https://example.org/a_b."
    study = launch(consent=consent, gap_hours=24, rounds=1, k=2, repeats=0)
    page.goto(participants.link(app.url, study.token))
    assert page.get_by_text("Ask lab").inner_text() == consent
    page.click("I agree")
    page.sees("Session 1 of")
    (person,) = participants.every(study)
    take_session(study, person, lambda _: "relevant")
    page.reload()
    page.sees(participants.link(app.url, person.token))


def test_a_chart_of_a_simulation_goes_when_its_inputs_change(page, app):
    page.goto(f"{app.url}/simulate")
    page.click("Simulate")
    page.sees("Average precision on held-out images")
    page.get_by_text("Find", exact=True).click()
    page.sees("A simulated user marks ten images")


def test_a_click_does_no_more_than_the_page_said(mark, page, app):
    mark({face(1): "yes"})
    page.goto(f"{app.url}/concepts")
    page.click("Delete")
    page.sees("its 1 mark")
    mark({face(2): "yes"})
    page.click("Delete this concept")
    page.sees("Nothing was done")
    page.sees("its 2 marks")

    session = sessions.current(home(), "ann")
    page.goto(f"{app.url}/sessions")
    page.click("Name and notes")
    page.get_by_label("Name", exact=True).fill("Mine")
    sessions.save(home(), session.id, "", "Written in another tab")
    page.keyboard.press("Enter")
    page.sees("Nothing was done")
    assert sessions.matching(home(), sessions.Filter())[0].notes == "Written in another tab"


def test_a_click_whose_action_has_gone_says_so(page, app):
    study = launch()
    page.goto(f"{app.url}/studies")
    page.sees("No one has come yet")
    lifecycle.set_open(study, False)
    page.click("Close the study")
    page.sees("Nothing was done")
    assert lifecycle.current(study).state == "closed"


def test_a_search_says_when_its_concept_was_deleted(page, app):
    page.start(app)
    profiles.delete(profiles.require(home(), "ann", GUILTY))
    page.tiles.first.press("y")
    page.sees("was deleted")
    assert not every_row()["profiles"]


def test_back_does_not_enrol_a_participant_twice(page, app):
    page.goto(participants.link(app.url, launch().token))
    page.click("I agree")
    page.sees("Session 1 of")
    page.settles()
    page.go_back()
    page.sees("You have been here before")


def test_a_slider_keeps_the_focus_and_its_value_goes_into_the_classifier(mark, page, app):
    mark({face(1): "yes", face(2): "no"})
    page.goto(f"{app.url}/concepts?tab=Label+everything")
    page.get_by_role("slider").focus()
    for _ in range(3):
        page.keyboard.press("ArrowLeft")
        page.wait_for_timeout(500)
        page.settles()
    page.click("Export")
    with page.expect_download() as download:
        page.click("The classifier", "link")
    assert load(download.value.path()).threshold == pytest.approx(0.47)


def test_an_error_in_a_design_shows_under_its_field(page, app):
    page.goto(f"{app.url}/studies")
    page.get_by_label("Concepts, one a line").fill("")
    page.click("Save as a draft")
    left = page.get_by_test_id("stColumn").first
    expect(left).to_contain_text("The design is not valid")

"""Two participants through two sessions, across a restart."""

import zipfile

from playwright.sync_api import expect

from beholder.core.workflows.collections import collections
from beholder.core.workflows.studies import lifecycle, participants
from beholder.core.workflows.studies.results import StudyResults
from beholder.pages.server.served import home
from tests.test_studies import launch

NEXT_STEP = ".tile, [data-testid=stForm]"


def session(page, mark):
    page.click("Start")
    while True:
        page.locator(NEXT_STEP).first.wait_for()
        if not page.tiles.count():
            break
        for tile in page.tiles.all():
            mark(tile)
        page.sees("All marked")
        page.tiles.first.evaluate("tile => tile.dataset.old = 1")
        page.click("Next")
        expect(page.locator(".tile[data-old]")).to_have_count(0)
    page.get_by_role("radiogroup").get_by_text("4").click()
    page.click("Finish this session")


def test_a_study_from_invitation_to_download(faces, app, page, new_page):
    questions = [{"text": "Was it easy?"}]
    study = launch(rounds=1, k=3, completion_code="C0DE", questions=questions, attention_checks=1)
    (invited,) = participants.invite(study, 1)
    links = [
        participants.link(app.url, invited.token),
        participants.link(app.url, study.token) + "&PROLIFIC_PID=abc",
    ]
    ways = [lambda tile: tile.press("y"), lambda tile: tile.get_by_label("Irrelevant").tap()]
    phone = {"viewport": {"width": 390, "height": 800}, "has_touch": True, "is_mobile": True}
    sent = []
    for number in (1, 2):
        for link, mark, device in zip(links, ways, ({}, phone), strict=True):
            own = new_page(**device)  # Another device each time.
            own.on("websocket", lambda socket: socket.on("framereceived", lambda x: sent.append(x)))
            own.goto(link)
            if number == 1:
                own.click("I agree to take part")
            own.sees(f"Session {number} of 2")
            expect(own.get_by_test_id("stTopNavLink")).to_have_count(0)
            session(own, mark)
            own.sees("Session 2 of 2" if number == 1 else "C0DE")
            own.goto("about:blank")
        app.kill()
        app.start()

    heard, results = b"".join(sent), StudyResults(study)
    images = collections.images_by_path(collections.named(home(), "faces"))
    assert b"Which of these show" in heard
    assert not any(
        word.encode() in heard
        for word in ("Plain CLIP", "Bare prior", "mine &", "face_", *images.values())
    )
    marks = results.marks.groupby("participant")["mark"].agg(set).tolist()
    assert marks == [{"relevant"}, {"irrelevant"}] and len(results.scores) == 2 * 2 * 3
    assert results.records.answers["answer"].tolist() == [4] * 4

    page.goto(f"{app.url}/studies")
    for tab, text in {
        "Results": "Paired Wilcoxon",
        "Agreement": "Krippendorff",
        "Whose concept": "held-out marks",
    }.items():
        page.click(tab, "tab")
        page.sees(text)
    with page.expect_download() as download:
        page.click("Download all results", "link")
    assert "report.html" in zipfile.ZipFile(download.value.path()).namelist()


def test_a_researcher_previews_and_launches_the_template(faces, app, page):
    page.goto(f"{app.url}/studies")
    page.get_by_label("Concepts, one a line").fill("a person looking guilty")
    page.click("Preview as a participant")
    page.click("I agree to take part")
    page.click("Start")
    page.tiles.first.press("y")
    page.sees("All saved")
    page.click("End the preview")
    page.click("Launch")
    page.click("Freeze and launch")
    page.sees("No one has come yet")
    (study,) = lifecycle.every(home())
    assert (study.state, len(study.design.conditions), study.design.concepts) == (
        "open",
        7,
        ["a person looking guilty"],
    )

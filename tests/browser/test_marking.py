import sqlite3

import pytest
from playwright.sync_api import expect

from benchmarks.app_server import App
from tests.browser.conftest import Visitor
from tests.conftest import every_row
from tests.llm_server import reply, serving

pytestmark = pytest.mark.usefixtures("faces")


@pytest.fixture
def log(empty_home):
    query = "SELECT path, judgment FROM marks JOIN files USING (image) ORDER BY marks.id"
    return lambda: sqlite3.connect(empty_home / "beholder.db").execute(query).fetchall()


def test_50_marks_at_20_a_second_are_each_stored_once(page, app, log):
    page.start(app)
    made = []
    for count in (24, 24, 2):
        files = page.files()
        page.tiles.first.focus()
        keys = ("ynu" * 8)[:count]
        # Paced in the page, so that a slow test machine does not slow the keys.
        page.evaluate(
            """keys => Promise.all([...keys].map((key, at) => new Promise(done => setTimeout(() => {
                const press = new KeyboardEvent("keydown", {key, bubbles: true})
                done(document.body.dispatchEvent(press))
            }, 50 * at))))""",
            keys,
        )
        assert page.files() == files
        made += zip(files[:count], ["relevant", "irrelevant", "unsure"] * 8, strict=False)
        page.changes_batch(lambda: page.keyboard.press("Enter"))
    assert len(dict(made)) == 50 and log() == made


def test_undo_enlarge_and_reload(page, app, log):
    page.start(app)
    files = page.files()
    page.tiles.first.locator("img").dblclick()
    page.keyboard.press("a")
    page.sees("P@10 0.1 · 10 of 10 judged")
    page.keyboard.press("z")
    page.sees("P@10 0.1–1.0 · 1 of 10 judged")
    page.keyboard.press("ArrowDown")
    page.keyboard.press("Space")
    expect(page.locator("dialog")).to_contain_text(files[8])
    page.keyboard.press("n")
    page.keyboard.press("Escape")
    page.sees("2 of 10 judged")
    assert len(log()) == 1 + 23 + 23 + 1
    page.reload()
    page.sees("P@10 0.1–0.9 · 2 of 10 judged")
    assert page.files() == files


def test_marks_made_while_the_server_is_down_are_shown_as_unsaved_and_sent_later(page, app, log):
    page.start(app)
    files = page.files()
    page.tiles.first.focus()
    app.kill()
    page.keyboard.type("yn")
    page.sees("2 not saved yet")
    expect(page.locator(".tile[data-state=waiting]")).to_have_count(2)
    address = page.url
    page.goto("about:blank")
    app.start()
    page.goto(address)
    page.sees("2 of 10 judged")
    assert log() == [(files[0], "relevant"), (files[1], "irrelevant")]


def test_two_tabs_and_a_lost_reply_store_each_mark_once(page, app, log):
    page.start(app)
    files, other = page.files(), Visitor(page.context.new_page())
    other.goto(page.url)
    expect(other.tiles).to_have_count(24)
    page.context.route("**/beholder/marks", lambda route: (route.fetch(), route.abort()))
    page.tiles.nth(0).press("y")
    page.sees("1 not saved yet")
    other.tiles.nth(1).locator("button.irrelevant").click()
    other.sees("2 not saved yet")
    page.context.unroute_all(behavior="ignoreErrors")
    other.sees("All saved")
    page.reload()
    page.sees("2 of 10 judged")
    assert log() == [(files[0], "relevant"), (files[1], "irrelevant")]


@pytest.mark.parametrize("has_shortcut", [True, False])
def test_the_next_batch_rests_on_every_mark_and_is_kept(page, app, log, has_shortcut):
    page.start(app)
    if not has_shortcut:
        page.route("**/shortcuts/**", lambda route: route.abort())
    page.tiles.first.focus()
    seen = page.files()
    for _ in range(2):
        seen += page.changes_batch(lambda: page.keyboard.type("ya\n"))
    assert [row.log_point for row in every_row()["rounds"]] == [0, 24, 48]
    assert len(set(seen)) == 72 and [file for file, _ in log()] == seen[:48]
    page.sees("Your profile has 48 marks")
    page.reload()
    expect(page.tiles).to_have_count(24)
    assert page.files() == seen[48:]


def test_no_mark_is_overruled_from_another_tab_or_by_a_key_meant_for_the_next_batch(page, app, log):
    page.start(app)
    other = Visitor(page.context.new_page())
    other.goto(page.url)
    other.tiles.first.press("y")
    page.sees("1 of 10 judged")
    held = []
    page.route("**/shortcuts/**", lambda route: held.append(route))
    page.tiles.nth(1).focus()
    page.keyboard.type("a\nyz")
    page.sees("All saved")
    page.changes_batch(lambda: held[0].continue_())
    assert [judgment for _, judgment in log()] == ["relevant", *["irrelevant"] * 23]


def test_a_blind_check_reports_the_gain(page, app, tagged):
    page.start(app)
    page.judge(tagged["glasses"])
    page.changes_batch(lambda: page.click("Blind check"))
    page.sees("to see the result")
    page.judge(tagged["glasses"])
    page.sees("a difference of +0.")
    page.sees("in earlier rounds")


def test_results_do_not_wait_for_the_llm_whose_words_stay_text(page, tmp_path):
    hostile = "![x](http://127.0.0.2:9/x.png) **bold** <b>tag</b>"
    with (
        serving() as llm,
        App(tmp_path, BEHOLDER_LLM_URL=llm.url, BEHOLDER_LLM_TIMEOUT="200") as app,
    ):
        llm.body = reply(hostile)
        llm.may_answer.clear()
        page.start(app)
        page.sees("still thinking")
        files = page.files()
        llm.may_answer.set()
        page.sees("Rank again")
        assert page.files() == files
        page.changes_batch(lambda: page.click("Rank again"))
        page.click("Attributes")
        page.sees("**bold** <b>tag</b>")
        page.click("Remove")
        expect(page.get_by_text("an angry glare")).to_have_count(0)
        page.enter("Add a phrase to pull towards", "a woolly hat")
        page.sees("a woolly hat")
        page.visit("Concepts")
        page.click("Attributes", "tab")
        page.sees("Removed: an angry glare")
        assert len(llm.requests) == 1

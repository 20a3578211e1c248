import os
import re
import shutil
from contextlib import suppress

import pytest
from playwright.sync_api import TimeoutError as PlaywrightTimeout
from playwright.sync_api import expect, sync_playwright

from benchmarks.app_server import App
from tests.conftest import GUILTY

PATIENCE = int(os.environ.get("PATIENCE", 120)) * 1000
PASSWORD = "correct horse battery"
expect.set_options(timeout=PATIENCE)


@pytest.fixture(scope="session")
def browser():
    names = (os.environ.get("CHROMIUM", "chromium"), "chromium-browser", "google-chrome")
    found = next(filter(None, map(shutil.which, names)), None)
    if not found and not os.environ.get("CI"):
        pytest.skip("Install Chromium, or set CHROMIUM to its path.")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=found)


@pytest.fixture
def new_page(browser):
    """Opens a device. A script error, or a request beyond this machine, fails the test."""
    faults, own = [], ("http://127.0.0.1:", "data:", "blob:")

    def open_device(**options):
        context = browser.new_context(**{"viewport": {"width": 1366, "height": 768}} | options)
        context.set_default_timeout(PATIENCE)
        page = context.new_page()
        page.on("pageerror", lambda error: faults.append(error))
        page.on("request", lambda sent: sent.url.startswith(own) or faults.append(sent.url))
        return Visitor(page)

    yield open_device
    for context in browser.contexts:
        context.close()
    assert not faults


@pytest.fixture
def page(new_page):
    return new_page()


@pytest.fixture
def app(tmp_path):
    with App(tmp_path) as running:
        yield running
    assert "Traceback" not in running.log.read_text()


class Visitor:
    """A page, with the steps that tests take often."""

    def __init__(self, page):
        self._page = page
        self.tiles = page.locator(".tile")

    def __getattr__(self, name):
        return getattr(self._page, name)

    def click(self, name, role="button"):
        self.get_by_role(role, name=name).filter(visible=True).last.click()

    def visit(self, name):
        self.get_by_test_id("stTopNavLink").filter(has_text=name).first.click()

    def enter(self, label, text):
        self.get_by_label(label, exact=True).filter(visible=True).first.fill(text)
        self.keyboard.press("Enter")

    def choose(self, label, option):
        """A rerun that was under way closes the list, so it is opened until the option is had."""
        box = self.get_by_role("combobox", name=re.compile(rf"\b{label}$"))
        for _ in range(PATIENCE // 3000):
            box.click()
            box.fill(option)
            with suppress(PlaywrightTimeout):
                return self.get_by_role("option", name=option).first.click(timeout=3000)
        pytest.fail(f"{label} has no option {option}")

    def sees(self, text):
        expect(self.get_by_text(text).filter(visible=True).first).to_be_visible()

    def settles(self):
        """Waits until the page has been drawn, and has stayed still for a moment."""
        idle = self.locator("[data-testid=stApp][data-test-script-state=notRunning]")
        for _ in range(2):
            self.wait_for_timeout(150)
            idle.wait_for()

    def sign_in(self, app):
        self.goto(f"{app.url}/people")
        self.enter("The owner's password", PASSWORD)
        self.get_by_test_id("stTopNavLink").first.wait_for()

    def start(self, app, query=GUILTY):
        self.goto(app.url)
        self.enter("Your name", "ann")
        self.enter("What are you looking for?", query)
        expect(self.tiles).to_have_count(24)

    def files(self, within=None):
        tiles = within.locator(".tile") if within else self.tiles
        return tiles.evaluate_all("tiles => tiles.map(tile => tile.ariaLabel.split(':')[0])")

    def judge(self, meant):
        """Clicks those that are meant, and calls the rest irrelevant."""
        files = self.files()
        for file in meant.intersection(files):
            self.tiles.nth(files.index(file)).locator("img").click()
        self.click("The rest are irrelevant")
        self.sees("All saved")

    def changes_batch(self, act):
        self.tiles.evaluate_all("tiles => { tiles[0].dataset.old = 1 }")
        act()
        expect(self.locator(".tile[data-old]")).to_have_count(0)
        expect(self.tiles.first).to_be_visible()
        return self.files()

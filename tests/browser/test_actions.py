"""Every action: with a double click, with its list changed meanwhile, and after signing out."""

import ast
import itertools
import shutil
import time
from pathlib import Path

import pytest
from filelock import FileLock
from playwright.sync_api import expect

from beholder.core.analysis.ontology import FACES
from beholder.core.studies import design
from beholder.core.workflows.analysis import runs
from beholder.core.workflows.collections import collections, indexing
from beholder.core.workflows.profiles import invitations, marking
from beholder.core.workflows.search.context import Context
from beholder.core.workflows.sessions import sessions
from beholder.core.workflows.studies import lifecycle, participants
from beholder.pages.server.served import home
from benchmarks.app_server import App
from benchmarks.simulated_participant import take_screens
from tests.browser.conftest import PASSWORD
from tests.browser.scenarios import CHANGE_NO_DATA, PARTICIPANTS, SCENARIOS
from tests.conftest import GUILTY, every_row, face

PAGES = Path(__file__).parents[2] / "pages"
COUNTED = (
    *("users", "profiles", "marks", "attribute_edits", "studies", "participants", "exclusions"),
    *("runs", "estimates", "selections", "ontologies", "invitations", "collections", "visits"),
)


def calls(but_in=()):
    files = (path for path in PAGES.rglob("*.py") if path.stem not in but_in)
    trees = (ast.walk(ast.parse(path.read_text("utf-8"))) for path in files)
    return [node for node in itertools.chain(*trees) if isinstance(node, ast.Call)]


def test_no_action_lacks_a_scenario():
    named = {call.args[0].value for call in calls() if ast.unparse(call.func) == "Action"}
    tested = {each.action for each in itertools.chain(*SCENARIOS.values())}
    assert named == {*tested, *PARTICIPANTS, *CHANGE_NO_DATA}


def test_pages_pick_and_change_things_in_no_other_way():
    for call in calls(but_in=("actions", "pickers")):
        owner, _, name = ast.unparse(call.func).rpartition(".")
        assert name not in ("selectbox", "multiselect", "form_submit_button", "menu_button")
        # An action's button is also given its work.
        assert name != "button" or (owner != "st" and len(call.args) > 1), ast.unparse(call)
        for option in call.keywords:
            is_callback = option.arg in ("on_click", "on_change", "on_submit")
            assert not is_callback or isinstance(option.value, ast.Constant), ast.unparse(call)


def small_design(name):
    conditions = [{"name": "Plain", "stage": 1}, {"name": "Mine", "stage": 7}]
    values = {"name": name, "collection": "faces", "concepts": [GUILTY], "k": 3, "sessions": 1}
    return design.checked(values | {"conditions": conditions})


@pytest.fixture
def inputs(faces, faces_folder, mark, beholder, tagged, tmp_path):
    """Fills the home with several of everything. Gives a folder of files to upload."""
    (folder := tmp_path / "inputs").mkdir()
    mark({face(1): "yes"}, "colleague")
    beholder("export", "--out", tmp_path / "theirs", "--user", "colleague")
    log = (tmp_path / "theirs/log.json").read_text().replace("colleague", "visitor")
    for row in every_row()["marks"] + every_row()["profiles"]:
        log = log.replace(own := getattr(row, "event", None) or row.uid, own[::-1])
    (folder / "log.json").write_text(log)
    (folder / "results.csv").write_text(f"image,correct\n{face(1)},yes\n")
    (folder / "own.csv").write_text(f"file,mine\n{face(1)},yes\n")
    (folder / "own.ttl").write_text(FACES + "\n# Mine")
    for number in (1, 90):
        shutil.copy(faces_folder / face(number), folder)

    mark({face(n): face(n) in tagged["beard"] for n in range(1, 41)})
    beholder("analyze", "faces", GUILTY, "--user", "ann")
    sessions.save(home(), sessions.current(home(), "ann").id, "Monday", "")
    mark({face(41): "no"})
    sessions.save(home(), sessions.current(home(), "ann").id, "Friday", "")
    for number in (1, 2, 3):
        mark({face(number): "yes"}, concept=f"c{number}")
    invitations.invite(home(), "bo")
    participants.invite(lifecycle.launch(home(), small_design("Older"))[0], 3)
    lifecycle.save_draft(home(), small_design("Draft"))
    return folder


def work_elsewhere(number):
    """What a second tab or a colleague does meanwhile: every list gets a newer entry."""
    name, image = (
        f"new {number}",
        collections.some_images(collections.named(home(), "faces"), None, 1)[0],
    )
    for user in ("ann", name):
        marking.put(home(), user, name, {image: "relevant"}, "table")
    invitations.invite(home(), name)
    runs.from_profile(Context.of_profile(home(), "faces", name, name))
    lifecycle.save_draft(home(), small_design(name))
    if lifecycle.named(home(), "Older").state == "open":
        participants.invite(lifecycle.named(home(), "Older"), 1)
    indexing.add(home(), name, collections.named(home(), "faces").folder, subset=1)


class Steps:
    """What scenarios are written in. A step that gives a control leaves the click to the caller."""

    def __init__(self, page, inputs):
        self.page, self._inputs = page, inputs

    def control(self, step):
        self.page.settles()
        method, *arguments = ("button", step) if isinstance(step, str) else step
        return getattr(self if hasattr(self, method) else self.page, method)(*arguments)

    def button(self, name):
        return self.page.get_by_role("button", name=name).filter(visible=True).last

    def first(self, name):
        return self.page.get_by_role("button", name=name).first

    def toggle(self, label):
        return self.page.get_by_text(label)

    def slide(self, label):
        return self.page.get_by_role("slider", name=label)

    def on_tile(self, name):
        self.page.tiles.first.hover()
        return self.page.tiles.first.get_by_label(name)

    def on_card(self, title, name):
        heading = self.page.get_by_role("heading", name=title, exact=True)
        bar = self.page.get_by_test_id("stHorizontalBlock").filter(has=heading)
        return bar.get_by_role("button", name=name)

    def fill(self, label, text):
        self.page.get_by_label(label, exact=True).filter(visible=True).last.fill(text)

    def upload(self, name):
        kind = self.page.locator(f"input[type=file][accept*='{Path(name).suffix}']")
        with self.page.expect_response(lambda response: "upload_file" in response.url):
            kind.set_input_files(self._inputs / name)

    def up_to_the_last(self, url, steps):
        self.page.goto(url)
        for step in steps[:-1]:
            if control := self.control(step):
                control.click()
        last = self.control(steps[-1])
        expect(last).to_be_enabled()
        return last


def use(control, twice):
    """A double click, and a slower one, which can meet a page that was drawn again."""
    if control.evaluate("control => control.matches('[type=range], [role=slider]')"):
        return control.press("Home")
    if not twice or not control.evaluate("control => control.matches('button')"):
        return control.click()
    control.hover()
    box, mouse = control.bounding_box(), control.page.context.new_cdp_session(control.page)
    place = {"x": box["x"] + box["width"] / 2, "y": box["y"] + box["height"] / 2}
    began = time.time()
    for pause in (0, 0.03, 0.25):
        time.sleep(pause)
        # The times are stated, so that a busy machine does not make two clicks of it.
        click = place | {"button": "left", "clickCount": 1, "timestamp": began + pause}
        for kind in ("mousePressed", "mouseReleased"):
            mouse.send("Input.dispatchMouseEvent", click | {"type": kind})


def gains(before, tables):
    now = every_row()
    changes = {table: len(now[table]) - len(before[table]) for table in tables}
    return {table: change for table, change in changes.items() if change}


def assert_happens_once(page, control, rows, holds=lambda: True):
    before, tables, deadline = every_row(), {*COUNTED, *rows}, time.monotonic() + 60
    use(control, twice=True)
    while time.monotonic() < deadline and (every_row() == before or gains(before, tables) != rows):
        page.wait_for_timeout(100)
    page.settles()
    while time.monotonic() < deadline and not holds():
        page.wait_for_timeout(100)
    assert gains(before, tables) == rows and holds()


@pytest.mark.parametrize("group", SCENARIOS)
def test_an_action_happens_once_to_what_was_seen_and_only_with_access(
    group, inputs, new_page, tmp_path
):
    # No new vector can be stored, so the sample is still being indexed when Stop is pressed.
    held = FileLock(home().cache / "clip-images.vectors.lock")
    with held, App(tmp_path, BEHOLDER_OWNER_PASSWORD=PASSWORD) as app:
        owner, leaver = Steps(new_page(), inputs), Steps(new_page(), inputs)
        owner.page.sign_in(app)
        for number, scenario in enumerate(SCENARIOS[group]):
            print(scenario.action)
            url = f"{app.url}/{scenario.path}"
            leaver.page.sign_in(app)
            control = leaver.up_to_the_last(url, scenario.steps)
            leaver.page.request.get(f"{app.url}/beholder/leave")
            before = every_row()
            use(control, twice=False)
            leaver.page.sees("The owner's password")
            assert every_row() == before

            control = owner.up_to_the_last(url, scenario.steps)
            work_elsewhere(number)
            assert_happens_once(owner.page, control, scenario.rows, scenario.holds)
    assert "Traceback" not in app.log.read_text()


def test_a_participants_actions_happen_once_and_only_while_their_link_works(inputs, app, new_page):
    study, steps = lifecycle.named(home(), "Older"), Steps(new_page(), inputs)
    page, link = steps.page, participants.link(app.url, study.token)

    def refused_once_closed(control):
        lifecycle.set_open(study, False)
        before = every_row()
        control.click()
        page.sees("This study has closed")
        assert every_row() == before
        lifecycle.set_open(study, True)

    def act(address, label, rows, holds=lambda: True):
        refused_once_closed(steps.up_to_the_last(address, [label]))
        control = steps.up_to_the_last(address, [label])
        participants.invite(study, 1)
        assert_happens_once(page, control, rows, holds)

    act(link, "I agree", {"participants": 1, "users": 1})
    own, person = page.url, participants.every(study)[-1]
    act(own, "Start", {"visits": 1, "profiles": 1})
    page.sees("left to mark")
    take_screens(study, person, lambda _: "relevant")
    act(
        own,
        "Finish this",
        {},
        lambda: participants.by_token(home(), person.token)[1].sessions_done == 1,
    )

    steps.up_to_the_last(link, ["That was me"]).click()
    page.sees("You have finished")
    control = steps.up_to_the_last(own, ["Withdraw", "Withdraw and erase"])
    before = len(every_row()["marks"])
    use(control, twice=True)
    page.sees("Your answers are erased")
    assert lifecycle.named(home(), "Older").withdrawn == 1 and len(every_row()["marks"]) < before

    trial = lifecycle.preview(home(), small_design("Trial"))
    control = steps.up_to_the_last(participants.link(app.url, trial.token), ["End the preview"])
    assert_happens_once(page, control, {"studies": -1})

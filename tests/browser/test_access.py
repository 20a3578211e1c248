"""Each role against each page, image and download."""

import subprocess

import pytest
from playwright.sync_api import expect

from beholder.core.errors import BeholderError
from beholder.core.workflows.collections import collections
from beholder.core.workflows.profiles import invitations, profiles
from beholder.core.workflows.studies import participants
from beholder.pages.server import access
from beholder.pages.server.served import home
from benchmarks.app_server import SERVE, App
from tests.browser.conftest import PASSWORD
from tests.browser.oidc_provider import Provider
from tests.conftest import GUILTY, face
from tests.llm_server import serving
from tests.test_studies import launch

# What only that page shows.
PAGES = {
    "": "Try an example",
    "compare": "Try an example",
    "concepts": "1 relevant",
    "sessions": "Resume",
    "people": "Sign out",
    "studies": "Download all results",
    "analyzer": "Find where a model fails",
    "simulate": "How many marks",
    "collections": "Add images",
}
OWNERS = ("studies", "analyzer", "simulate", "collections")


@pytest.mark.parametrize("variable", ["BEHOLDER_PUBLIC_URL", "BEHOLDER_ALLOWED_HOSTS"])
def test_an_app_that_others_can_reach_does_not_start_without_a_login(configure, variable):
    access.require_a_lock("127.0.0.1")
    with pytest.raises(BeholderError, match="needs a login"):
        access.require_a_lock("0.0.0.0")
    configure(**{variable: "https://study.example"})
    refused = subprocess.run([*SERVE, "8599"], capture_output=True, text=True, timeout=60)
    assert refused.returncode == 1 and refused.stderr.startswith("Beholder would be reachable")


def test_a_proxy_is_refused_without_a_login(app):
    assert app.get("/", **{"X-Forwarded-For": "127.0.0.1"}).status_code == 400


def test_after_a_wrong_password_even_the_right_one_has_to_wait(configure, monkeypatch):
    configure(BEHOLDER_OWNER_PASSWORD=PASSWORD)
    door, clock = access.Door(), [0]
    monkeypatch.setattr(access.time, "monotonic", lambda: clock[0])
    for wait in (1, 2, 4):
        with pytest.raises(BeholderError, match="not the password"):
            door.ticket_for("wrong")
        clock[0] += wait - 0.1
        with pytest.raises(BeholderError, match="Too many tries"):
            door.ticket_for(PASSWORD)
        clock[0] += 0.2
    ticket = door.ticket_for(PASSWORD)
    assert access.visitor({access.COOKIE: access.pass_for(ticket)}).is_owner
    assert access.pass_for(ticket) is None


def test_each_role_gets_what_is_its_own_and_no_more(faces, mark, new_page, tmp_path):
    mark({face(1): "yes"}, "ann", "a secret of ann's")
    mark({face(2): "yes"}, "bo")
    (person,) = participants.invite(launch(), 1)
    image = collections.images_by_path(collections.named(home(), "faces"))[face(1)]
    with App(tmp_path, BEHOLDER_OWNER_PASSWORD=PASSWORD) as app:
        stranger, participant, labeller, owner = (new_page() for _ in range(4))
        participant.goto(participants.link(app.url, person.token))
        participant.click("I agree")
        participant.click("Start")
        expect(participant.tiles.first.locator("img")).to_have_js_property("naturalWidth", 256)
        for path in PAGES:
            for outsider in (stranger, participant):
                outsider.goto(f"{app.url}/{path}?user=ann")
                outsider.sees("open the link that you were sent")

        labeller.goto(
            f"{app.url}/beholder/enter/{(invitation := invitations.invite(home(), 'bo')).token}"
        )
        owner.goto(app.url)
        owner.enter("The owner's password", PASSWORD)
        owner.sees("Who is searching?")
        for path, text in PAGES.items():
            for insider in (owner, labeller):
                insider.goto(f"{app.url}/{path}?user=ann")
            owner.sees(text)
            labeller.sees(PAGES[""] if path in OWNERS else text)
            assert "secret" not in labeller.locator("body").inner_text()

        def download_link(page):
            page.goto(f"{app.url}/sessions")
            page.click("Export")
            return f"{app.url}/" + page.get_by_role("link", name="CSV tables").get_attribute("href")

        def statuses(url):
            return [
                each.request.get(url).status for each in (stranger, participant, labeller, owner)
            ]

        assert statuses(download_link(owner)) == [404, 404, 404, 200]
        assert statuses(download_link(labeller)) == [404, 404, 200, 404]
        for size in ("thumbnails", "images"):
            assert statuses(f"{app.url}/beholder/{size}/{image}") == [404, 404, 200, 200]

        event = {
            "id": "not theirs",
            "profile": profiles.require(home(), "ann", "a secret of ann's").uid,
            "image": image,
            "judgment": None,
        }
        assert stranger.request.post(f"{app.url}/beholder/marks", data=[event]).status == 401
        assert labeller.request.post(f"{app.url}/beholder/marks", data=[event]).json() == {
            "refused": ["not theirs"]
        }
        invitations.revoke(home(), invitation)
        owner.goto(f"{app.url}/people")
        owner.click("Sign out")
        owner.sees("Sign in")
        assert statuses(f"{app.url}/beholder/thumbnails/{image}") == [404] * 4
    assert profiles.require(home(), "bo", GUILTY).marks


def test_with_oidc_only_the_owners_account_gets_in(faces, new_page, tmp_path):
    app = App(tmp_path, BEHOLDER_OWNER_EMAIL="owner@lab.example")
    with serving(Provider) as provider:
        (tmp_path / ".streamlit").mkdir()
        (tmp_path / ".streamlit/secrets.toml").write_text(
            f'[auth]\nredirect_uri = "{app.url}/oauth2callback"\ncookie_secret = "{"s" * 40}"\n'
            f'client_id = "app"\nclient_secret = "secret"\nserver_metadata_url = "{provider.url}"\n'
        )
        with app:
            for name, text in (("other", "not the owner"), ("Owner", "Who is searching?")):
                provider.email, page = f"{name}@lab.example", new_page()
                page.goto(app.url)
                page.click("Sign in with your account")
                page.sees(text)

import json
import re
import time

import pytest

from beholder.core.attributes.attribute import Attribute
from beholder.core.errors import BeholderError
from beholder.core.workflows.profiles import profiles
from beholder.core.workflows.sessions.sessions import Filter
from beholder.core.workflows.storage import exports
from beholder.core.workflows.studies import lifecycle
from beholder.pages.server.served import home
from tests.conftest import GUILTY, every_row
from tests.llm_server import completion, reply, serving
from tests.test_studies import launch

KEY = "gsk_not_a_real_key"


@pytest.fixture
def groq(faces, configure):
    with serving() as server:
        configure(GROQ_API_KEY=KEY, GROQ_BASE_URL=server.url, BEHOLDER_LLM_TIMEOUT=1)
        yield server


def search(beholder, *more, query=GUILTY):
    code, out, err = beholder.run("search", "faces", query, "--json", *more)
    assert not code
    return json.loads(out)["attributes"], err


def test_attributes_come_from_groq_as_strict_structured_output(groq, beholder):
    attributes, notice = search(beholder)
    assert [(a["text"], a["positive"], a["weight"], a["rationale"]) for a in attributes] == [
        ("eyes glancing sideways", True, 0.9, "Avoids the gaze."),
        ("an angry glare", False, 0.5, "Defiant."),
    ]
    (request,) = groq.requests
    assert (request["path"], request["key"]) == ("/openai/v1/chat/completions", f"Bearer {KEY}")
    schema = request["response_format"]["json_schema"]
    assert schema["strict"] and not notice
    assert not re.search('"(min|max)', json.dumps(schema))
    for part in (schema["schema"], schema["schema"]["properties"]["positive"]["items"]):
        assert part["additionalProperties"] is False
        assert set(part["required"]) == set(part["properties"])


def test_a_local_server_gets_its_own_path_and_model_and_never_groqs_key(groq, beholder, configure):
    configure(BEHOLDER_LLM_URL=f"{groq.url}/v1", BEHOLDER_LLM_MODEL="small")
    assert search(beholder)[0][0]["source"] == "llm"
    (request,) = groq.requests
    assert (request["path"], request["model"]) == ("/v1/chat/completions", "small")
    assert KEY not in request["key"]
    assert request["max_tokens"] and "max_completion_tokens" not in request


def test_a_reply_is_cached_and_recorded_with_the_rankings_that_used_it(groq, beholder, empty_home):
    assert search(beholder, "--user", "ann") == search(beholder, "--user", "bo")
    assert len(groq.requests) == 1
    rows = every_row()
    replies = {row.id: row.reply for row in rows["suggestions"]}
    assert ["Avoids the gaze." in replies[r.suggestion_id] for r in rows["rankings"]] == [
        True,
        True,
    ]


def test_the_prompt_has_what_this_profile_knows_and_no_others(groq, beholder, mark, tagged):
    mark(dict.fromkeys(tagged["hat"], "yes") | dict.fromkeys(tagged["sad"] - tagged["hat"], "no"))
    profiles.edit_attribute(home(), "ann", GUILTY, Attribute("blushing", True))
    profiles.edit_attribute(home(), "ann", GUILTY, Attribute("an angry glare", False, weight=0))
    attributes, _ = search(beholder, "--user", "ann")
    search(beholder, "--user", "bo")
    ann, bo = (json.loads(r["messages"][1]["content"])["profile"] for r in groq.requests)
    assert (ann["wanted"], ann["removed"], bo) == (["blushing"], ["an angry glare"], {})
    assert "wearing a hat" in ann["marks_lean_towards"]
    assert [each["text"] for each in attributes] == ["eyes glancing sideways", "blushing"]


def refusal(code):
    return {"error": {"code": code, "message": f"Not with {KEY}"}}


@pytest.mark.parametrize(
    ("status", "body", "says"),
    [
        (429, refusal("rate_limit_exceeded"), "rate limit"),
        (404, refusal("model_not_found"), "BEHOLDER_LLM_MODEL"),
        (404, {"error": {"code": None, "message": "model 'x' not found"}}, "BEHOLDER_LLM_MODEL"),
        (404, "404 page not found", "HTTP 404"),
        (400, refusal("model_decommissioned"), "BEHOLDER_LLM_MODEL"),
        (400, refusal("json_validate_failed"), "not valid"),
        (401, refusal("invalid_api_key"), "refused the key"),
        (500, "<html>", "HTTP 500"),
        (200, "<html>", "not valid"),
        (200, {"choices": []}, "not valid"),
        (200, completion('{"positive": [{"text": "cut o'), "not valid"),
        (200, reply(weight=7), "not valid"),
        (200, reply(positive=" "), "not valid"),
        (200, completion('{"positive": [], "negative": []}'), "not valid"),
        (None, reply(), "within 1 s"),
    ],
)
def test_a_failure_gives_one_line_and_offline_attributes(
    groq, beholder, empty_home, caplog, status, body, says
):
    caplog.set_level("DEBUG")
    groq.status, groq.body = status or 200, body
    if status is None:
        groq.may_answer.clear()
    attributes, notice = search(beholder, "--user", "ann")
    assert says in notice and notice.count("\n") == 1 and len(groq.requests) == 1
    assert {each["source"] for each in attributes} == {"offline"}
    stored = b"".join(file.read_bytes() for file in empty_home.glob("beholder.db*"))
    stored += b"".join(exports.export(home(), exports.Format.CSV, Filter()).values())
    assert KEY not in notice + caplog.text and KEY.encode() not in stored

    groq.status, groq.body = 200, reply()
    groq.may_answer.set()
    assert search(beholder)[0][0]["source"] == "llm"


def test_a_launch_waits_as_long_as_a_rate_limit_asks(groq):
    groq.limited, groq.retry_after = [2], "1"
    began, study = time.monotonic(), launch(concepts=["a hat", "a beard"])
    assert time.monotonic() - began >= 1 and len(groq.requests) == 3
    assert {each.source for own in study.attributes.values() for each in own} == {"llm"}


@pytest.mark.parametrize("retry_after", ["0", "3600", "soon"])
def test_a_launch_freezes_the_llms_attributes_for_every_concept_or_nothing(groq, retry_after):
    groq.limited, groq.retry_after = range(2, 100), retry_after
    with pytest.raises(BeholderError, match=r"a beard.*nothing was launched.*rate limit"):
        launch(concepts=["a hat", "a beard"])
    assert lifecycle.every(home()) == []
    groq.limited, groq.requests = (), []
    assert launch(concepts=["a hat", "a beard"]).state == "open" and len(groq.requests) == 1


def test_the_baseline_does_not_ask(groq, beholder):
    assert search(beholder, "--stage", 1) == ([], "")
    assert not groq.requests


def test_without_a_key_offline_attributes_follow_the_query(faces, beholder):
    def sides(query):
        attributes, notice = search(beholder, query=query)
        assert "GROQ_API_KEY" in notice
        return [{a["text"] for a in attributes if a["positive"] is side} for side in (True, False)]

    (angry, not_angry), (hats, _) = sides("an angry person"), sides("someone in a hat")
    assert "an angry glare" in angry and "a gentle gaze" in not_angry
    assert "wearing a hat" in hats and not angry & hats

"""Explanations, doubts and words, on the cartoon faces with the real model."""

import pytest
from scipy.special import logit

from beholder.core.attributes.attribute import Attribute
from beholder.core.workflows.collections import pictures
from beholder.core.workflows.profiles import descriptions, explanations, history, marking, profiles
from beholder.core.workflows.search.context import Context
from beholder.core.workflows.sessions import sessions
from beholder.pages.server.served import home
from tests.conftest import GUILTY, face

pytestmark = pytest.mark.usefixtures("faces")


def context(concept=GUILTY):
    return Context.of_profile(home(), "faces", concept, "ann")


def truthful(meant, numbers):
    return {face(n): face(n) in meant for n in numbers}


def test_an_explanation_adds_up_and_foretells_what_taking_a_mark_back_does(beholder, mark, tagged):
    mark(truthful(tagged["glasses"], range(1, 41)))
    best = beholder.json("search", "faces", GUILTY, "--user", "ann")["results"][0]
    explain = ("explain", "faces", GUILTY, best["file"], "--user", "ann")
    why = beholder.json(*explain)
    assert sum(part["log_odds"] for part in why["parts"]) == pytest.approx(
        logit(best["score"]), abs=1e-3
    )
    sizes = [abs(each["influence"]) for each in why["marks"]]
    assert len(sizes) == 40 and sizes == sorted(sizes, reverse=True)

    strongest = why["marks"][0]
    image, left_out = (explanations.image_of(context(), each["file"]) for each in (best, strongest))
    preview = explanations.preview(context(), image, left_out, 5)
    mark({strongest["file"]: "unsure"})
    after = beholder.json(*explain)["probability"]
    assert logit(why["probability"]) - logit(after) == pytest.approx(
        strongest["influence"], rel=0.2
    )
    assert preview.probability == pytest.approx(after, abs=1e-4)
    previewed = list(pictures.file_names(home(), list(preview.moves)).values())
    assert previewed == beholder.files("faces", GUILTY, "--user", "ann", "-k", 5)


def test_each_attribute_gets_its_own_part(beholder, tagged):
    profiles.edit_attribute(home(), "ann", GUILTY, Attribute("a full beard", False))
    profiles.edit_attribute(home(), "ann", GUILTY, Attribute("wearing eyeglasses", True))
    file = min(tagged["glasses"] & tagged["beard"])
    why = beholder.json("explain", "faces", GUILTY, file, "--user", "ann")
    parts = {part["text"]: part["log_odds"] for part in why["parts"]}
    assert parts["wearing eyeglasses"] > 0 > parts["a full beard"] and why["marks"] == []
    assert "no image" in beholder.error("explain", "faces", GUILTY, "x.jpg", "--user", "ann")
    assert "no profile" in beholder.error("doubts", "faces", GUILTY, "--user", "bo")


def test_a_slip_is_the_first_doubt_until_it_is_confirmed(beholder, mark, tagged):
    slip = min(tagged["beard"])
    mark(truthful(tagged["beard"], range(1, 81)) | {slip: "no", face(81): "unsure"})
    doubts = ("doubts", "faces", GUILTY, "--user", "ann")
    listed = beholder.json(*doubts)["marks"]
    assert len(listed) == 81 and listed[0]["file"] == slip
    about = {"profile": context().profile.uid, "image": explanations.image_of(context(), slip)}
    marking.record(
        home(), [marking.MarkEvent(id="kept once", judgment="irrelevant", origin="review", **about)]
    )
    assert {each["file"]: each["doubt"] for each in beholder.json(*doubts)["marks"]}[slip] == 0


@pytest.mark.parametrize(
    ("tag", "word"), [("glasses", "glasses"), ("beard", "beard"), ("hat", "a hat")]
)
def test_a_profile_with_a_meaningless_name_is_described_by_what_was_marked(mark, tagged, tag, word):
    mark(truthful(tagged[tag], range(1, 81)), concept="blicket")
    assert any(word in phrase for phrase in descriptions.in_words(context("blicket"), 5).towards)
    (towards, away), _ = descriptions.features(context("blicket"), 1, 5)
    shares = [
        len(tagged[tag] & set(pictures.file_names(home(), each.images).values()))
        for each in (towards, away)
    ]
    assert shares[0] >= 4 and shares[1] <= 1


def test_history_shows_what_a_session_changed(mark, tagged):
    mark(truthful(tagged["glasses"], range(1, 21)))
    sessions.save(home(), sessions.current(home(), "ann").id, "Glasses", "")
    mark(truthful(tagged["beard"], range(21, 71)))
    later, first = history.steps(context())
    move = history.move(context(), later, 3)
    assert first.session == "Glasses" and not history.move(context(), first, 3).before.towards
    assert (move.before.towards[0], move.after.towards[0]) == ("wearing eyeglasses", "a full beard")
    assert set(pictures.file_names(home(), list(move.rose)).values()) <= tagged["beard"]
    assert (
        move.fell
        and not set(pictures.file_names(home(), list(move.fell)).values()) & tagged["beard"]
    )

"""Thirty simulated participants, each marking once a second, while the server indexes photos.

Each does what a browser would: it posts a mark, and then has Streamlit run its task's fragment.
"""

import random
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg
from websockets.sync.client import ClientConnection, connect

from beholder.core.studies import design
from beholder.core.workflows.collections import collections, defining
from beholder.core.workflows.studies import lifecycle, participants, taking_part
from beholder.core.workflows.studies.lifecycle import Study
from beholder.db import base, marks
from beholder.pages.server.served import home
from benchmarks.app_server import App
from benchmarks.datasets import folder, show
from benchmarks.speed.grown import ADD, QUERY, grow
from benchmarks.speed.timing import command, spread

PEOPLE, MARKS = 30, 40


def measure(place: Path) -> None:
    grow(place, 10_000)
    command(place, None, *ADD)
    study, _ = lifecycle.launch(
        home(), design.template("set").model_copy(update={"concepts": [QUERY], "repeats": 0})
    )
    people = [_at_first_screen(study) for _ in range(PEOPLE)]
    defining.define(home(), "photos", folder("stanford_dogs") / "images")  # The app resumes it.
    with App(place) as app, ThreadPoolExecutor(PEOPLE) as pool:
        while not collections.named(home(), "photos").images:
            time.sleep(1)
        made = [each for own in pool.map(lambda p: _mark(app, *p), people) for each in own]
        if not collections.named(home(), "photos").pending:
            raise RuntimeError("Indexing ended before the marking did.")
    with home().reading() as db:
        lost = {event for event, _ in made} - marks.events(db)
    spread("to a committed mark", [milliseconds for _, milliseconds in made])
    show(
        "marks made and lost; lock errors",
        [len(made), len(lost), app.log.read_text().count("locked")],
        "d",
    )


def _at_first_screen(study: Study) -> tuple[str, list[str]]:
    taking_part.start_session(person := participants.consent(study, None))
    screen = taking_part.step(study, person)
    assert isinstance(screen, taking_part.Screen)
    return person.token, screen.items


def _mark(app: App, token: str, items: list[str]) -> list[tuple[str, float]]:
    made = []
    time.sleep(random.uniform(0, 3))
    with connect(f"ws://127.0.0.1:{app.port}/_stcore/stream", proxy=None, max_size=None) as socket:
        fragment = _run(socket, token, "")
        for item in random.choices(items, k=MARKS):
            event = {"id": base.random_id(), "profile": token, "image": item, "origin": "study"}
            started = time.perf_counter()
            answer = app.client.post("/beholder/marks", json=[event | {"judgment": "relevant"}])
            answer.raise_for_status()
            made.append((event["id"], 1000 * (time.perf_counter() - started)))
            _run(socket, token, fragment)
            time.sleep(max(0, started + random.uniform(0.5, 1.5) - time.perf_counter()))
    return made


def _run(socket: ClientConnection, token: str, fragment: str) -> str:
    """Gives the id of the fragment that the run drew."""
    asked = BackMsg()
    asked.rerun_script.query_string, asked.rerun_script.fragment_id = f"take_part={token}", fragment
    socket.send(asked.SerializeToString())
    while True:
        received = socket.recv(60)
        assert isinstance(received, bytes)
        message = ForwardMsg.FromString(received)
        fragment = message.delta.fragment_id or fragment
        if message.HasField("script_finished"):
            assert fragment
            return fragment

"""Every page and the commands about sessions, with 10,000 marks and with 1,000,000."""

from dataclasses import asdict
from datetime import timedelta
from functools import partial
from pathlib import Path

import numpy as np
from sqlalchemy import insert

from beholder.core.workflows.collections import collections
from beholder.core.workflows.profiles import profiles
from beholder.core.workflows.search import new_rounds
from beholder.core.workflows.search.context import Search
from beholder.db import base, marks, models
from beholder.pages.server.served import home
from benchmarks.app_server import App
from benchmarks.datasets import show
from benchmarks.speed.grown import ADD, QUERY, grow
from benchmarks.speed.timing import browser, command, settled

USERS, ROUNDS, SHOWN, SESSIONS_A_PROFILE = 10, 4, 25, 10
PAGES = {
    "Sessions": "As it was shown",
    "Concepts": "Label everything",
    "Compare": "Save session",
    "Studies": "Launch",
    "Analyzer": "",
    "Simulate": "How many marks",
    "Collections": "Add images",
    "Search": "Save session",
}
TABS = {
    "Sessions": ["Across sessions"],
    "Concepts": ["Attributes", "In words", "Doubtful marks", "Over time", "Label everything"],
}


def measure(place: Path) -> None:
    grow(place, 10_000)
    command(place, None, *ADD)
    command(place, None, "search", "set", QUERY, "--stage", 6)
    for sessions in (range(100), range(100, 10_000)):
        fill(sessions)
        print(f"{sessions.stop * ROUNDS * SHOWN:,} marks in {sessions.stop:,} sessions")
        pages(place)
        command(place, "sessions of one user", "sessions", "--user", "user 0")
        command(place, "export of one user", "export", "--user", "user 0", "--out", "out")
        command(place, "backup", "backup", "backup.zip")


def pages(place: Path) -> None:
    with browser() as page, App(place) as app:
        page.goto(f"{app.url}/?user=user 0")
        page.get_by_label("What are you looking for?").fill(f"{QUERY} 0")
        page.keyboard.press("Enter")
        page.locator(".tile").first.wait_for()
        page.wait_for_timeout(5000)
        times: dict[str, list[float]] = {}
        for name, text in 2 * list(PAGES.items()):
            link = page.get_by_test_id("stTopNavLink").filter(has_text=name).first
            times.setdefault(name, []).append(settled(page, link.click, text))
            for tab in TABS.get(name, []):
                click = partial(page.get_by_role("tab", name=tab).click)
                times.setdefault(f"{name}, {tab}", []).append(settled(page, click, tab))
            if name in TABS:
                page.get_by_role("tab").first.click()
    for name, each in times.items():
        show(f"{name} (ms, first and second visit)", each, ".0f")


def fill(sessions: range) -> None:
    """Simulated sessions, written straight to the tables: four rounds of 25 marks each."""
    random, collection = np.random.default_rng(sessions.start), collections.named(home(), "set")
    images = list(collections.images_by_path(collection).values())
    ranking = asdict(new_rounds.top_results(home(), Search("set", QUERY), SHOWN).ranking)
    with home().writing() as db:
        for number in sessions:
            concept = f"{QUERY} {number // (USERS * SESSIONS_A_PROFILE)}"
            profile = profiles.profile_row(db, f"user {number % USERS}", concept)
            when = base.now() - timedelta(hours=20_000 - number)
            session = models.Session(user=profile.user, created_at=when, active_at=when)
            links = {"session": session, "profile": profile, "collection_id": collection.id}
            point = marks.log_point(db)
            rounds = [
                models.Round(kind="find", query=concept, log_point=point, passed_over=[], **links)
                for _ in range(ROUNDS)
            ]
            db.add_all(rounds)
            db.flush()
            for shown in rounds:
                own = [images[row] for row in random.choice(len(images), SHOWN, replace=False)]
                db.execute(
                    insert(models.Ranking), [ranking | {"round_id": shown.id, "images": own}]
                )
                about = {"profile_id": profile.id, "session_id": session.id, "round_id": shown.id}
                said = zip(own, random.choice(["relevant", "irrelevant"], SHOWN), strict=True)
                marks.append(
                    db, [about | {"image": i, "judgment": j, "origin": "page"} for i, j in said]
                )
            session.closing_point = marks.log_point(db)

"""Two homes with wrong clocks do things in random order, and a model predicts their marks."""

import copy
import itertools
import shutil
import tempfile
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from pathlib import Path
from types import SimpleNamespace

import pytest
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, rule, run_state_machine_as_test

from beholder.core.attributes.attribute import Attribute
from beholder.core.workflows.profiles import marking, profiles
from beholder.core.workflows.profiles.marking import MarkEvent
from beholder.db import base
from beholder.pages.server.served import home
from tests.conftest import every_row

PLACES = st.sampled_from(["desk", "laptop"])
NAMES = st.sampled_from(["sad", "gloomy", "blue"])
PICK = st.integers(0, 2)
PHRASE = "tears"
SAID = st.tuples(
    st.sampled_from(["1" * 64, "2" * 64]), st.sampled_from(["relevant", "irrelevant", None])
) | st.tuples(st.just(PHRASE), st.sampled_from([0.0, 0.5, 1.0]))


class Driver:
    """All that the test does to Beholder."""

    def __init__(self, beholder, configure, folder, new_database):
        self._beholder, self._configure, self._folder = beholder, configure, folder
        self._urls = new_database and {place: new_database() for place in ("desk", "laptop")}
        self._place = None

    def go(self, place):
        if place != self._place:
            self._place = place
            self._configure(BEHOLDER_HOME=self._folder / place)
            if self._urls:
                self._configure(BEHOLDER_DATABASE_URL=self._urls[place])
            profiles.add_user(home(), "ann")

    def say(self, name, subject, value):
        if subject == PHRASE:
            return profiles.edit_attribute(home(), "ann", name, Attribute(PHRASE, True, value))
        marking.put(home(), "ann", name, {}, "table")
        uid = profiles.require(home(), "ann", name).uid
        marking.record(
            home(), [MarkEvent(id=base.random_id(), profile=uid, image=subject, judgment=value)]
        )

    def change(self, action, name, other=None):
        own = profiles.require(home(), "ann", name)
        if action == "merge":
            other = profiles.require(home(), "ann", other)
        getattr(profiles, action)(own, *filter(None, [other]))

    def run(self, *arguments, file):
        self._beholder(*arguments, self._folder / file)

    def concepts(self):
        found = (profiles.require(home(), "ann", name) for name in profiles.taught(home(), "ann"))
        return {p.name: p.marks | {e.text: e.weight for e in p.edits} for p in found}

    def rows(self):
        return {name: len(rows) for name, rows in every_row().items()}


@dataclass(eq=False)
class Concept:
    uid: int
    names: list[str]
    """The first is its first query."""
    name: str
    said: dict = field(default_factory=dict)
    """By subject, all that it has had, as {order: value}. The highest order stands."""
    heir: "Concept | None" = None

    def last(self):
        return self.heir.last() if self.heir else self

    def add(self, said):
        for subject, values in said.items():
            self.said.setdefault(subject, {}).update(values)


@dataclass
class Model:
    """A home. What is said there is ordered by its clock, but after all that the home has seen."""

    concepts: list[Concept] = field(default_factory=list)
    seen: tuple = (0,)

    def standing(self):
        return [each for each in self.concepts if not each.heir]

    def named(self, *names):
        return next((c for name in names for c in self.standing() if name in c.names), None)

    def new(self, uid, name, heir=None):
        self.concepts.append(Concept(uid, [name], name, heir=heir))
        return self.concepts[-1]

    def merge(self, source, target):
        for subject, theirs in source.said.items():
            ours = target.said.setdefault(subject, {})
            sides = [(max(side), side) for side in (theirs, ours or theirs)]
            (first, earlier), (last, later) = sorted(sides, key=lambda side: side[0])
            if earlier[first] and later[last] is None and first not in later:
                # A retraction takes back no other concept's mark.
                ours[(*last, 1)] = earlier[first]
                self.seen = max(self.seen, (*last, 1))
            else:
                ours[last] = later[last]
        target.names += source.names
        source.heir = target

    def take(self, export):
        here = {}

        def find(theirs):
            if theirs not in here:
                same = next((c for c in self.concepts if c.uid == theirs.uid), None)
                if theirs.heir:
                    here[theirs] = same or self.new(theirs.uid, theirs.name, find(theirs.heir))
                elif same:
                    here[theirs] = same.last()
                else:
                    known = self.named(theirs.name, theirs.names[0], *sorted(theirs.names))
                    here[theirs] = known or self.new(theirs.uid, theirs.name)
                    if not known:
                        here[theirs].names = list(dict.fromkeys([theirs.names[0], theirs.name]))
                        here[theirs].names = [
                            n for n in here[theirs].names if self.named(n) in (None, here[theirs])
                        ]
            return here[theirs]

        for theirs in [*export.standing(), *export.concepts]:
            find(theirs).add(theirs.said)
            self.seen = max(self.seen, *(max(values) for values in theirs.said.values()))
        for theirs in export.standing():
            here[theirs].names += [name for name in theirs.names if not self.named(name)]

    def predicted(self):
        last = {c.name: {s: v[max(v)] for s, v in c.said.items()} for c in self.standing()}
        return {
            name: {subject: value for subject, value in said.items() if value is not None}
            for name, said in last.items()
        }


class TwoHomes(RuleBasedStateMachine):
    def __init__(self, driver, clock, can_back_up):
        super().__init__()
        self.driver, self.clock, self.can_back_up = driver, clock, can_back_up
        self.homes = {"desk": Model(), "laptop": Model()}
        self.exports, self.backups = [], []
        self.skews = {"desk": 0, "laptop": -600}
        self.steps = itertools.count(1)
        self.at("desk")

    def at(self, place):
        self.step = next(self.steps)
        self.seconds = 10**6 + self.step + self.skews[place]
        self.clock.set(self.seconds)
        self.place = place
        self.driver.go(place)
        return self.homes[place]

    @rule(place=PLACES, skew=st.sampled_from([-86_400, -600, 0, 86_400]))
    def set_clock(self, place, skew):
        self.skews[place] = skew

    @rule(place=PLACES, name=NAMES, several=st.lists(SAID, min_size=1, max_size=3))
    def mark(self, place, name, several):
        for subject, value in several:
            model = self.at(place)
            model.seen = max((self.seconds,), (*model.seen, 2))
            concept = model.named(name) or model.new(self.step, name)
            concept.add({subject: {model.seen: value}})
            self.driver.say(name, subject, value)
            assert self.driver.concepts()[concept.name].get(subject) == value

    @rule(place=PLACES, pick=PICK, name=NAMES)
    def rename_or_merge(self, place, pick, name):
        model = self.at(place)
        if own := picked(model.standing(), pick):
            if (other := model.named(name)) in (None, own):
                self.driver.change("rename", own.name, name)
                own.name = name
                own.names.append(name)
            else:
                self.driver.change("merge", own.name, name)
                model.merge(own, other)

    @rule(place=PLACES, name=NAMES)
    def delete(self, place, name):
        model = self.at(place)
        if own := model.named(name):
            self.driver.change("delete", name)
            model.concepts = [each for each in model.concepts if each.last() is not own]

    @rule(place=PLACES)
    def send(self, place):
        self.exports.append(copy.deepcopy(self.at(place)))
        self.driver.run("export", "--out", file=f"export-{len(self.exports) - 1}")
        self.import_again("desk" if place == "laptop" else "laptop", -1)

    @rule(place=PLACES, pick=PICK)
    def import_again(self, place, pick):
        if self.exports:
            self.at(place).take(self.exports[number := pick % len(self.exports)])
            self.driver.run("import", file=f"export-{number}")

    @rule(place=PLACES)
    def back_up(self, place):
        if self.can_back_up:
            self.backups.append(copy.deepcopy(self.at(place)))
            self.driver.run("backup", file=f"{len(self.backups) - 1}.zip")

    @rule(place=PLACES, pick=PICK)
    def restore(self, place, pick):
        if self.backups:
            self.at(place)
            self.homes[place] = copy.deepcopy(self.backups[number := pick % len(self.backups)])
            self.driver.run("restore", "--yes", file=f"{number}.zip")

    @invariant()
    def has_the_predicted_marks(self):
        assert self.driver.concepts() == self.homes[self.place].predicted()

    def teardown(self):
        """Exchanges go on until one adds no row to either home."""
        sizes = []
        while len(sizes) < 4 or sizes[-2:] != sizes[-4:-2]:
            assert len(sizes) < 8
            self.send("desk" if len(sizes) % 2 else "laptop")
            self.has_the_predicted_marks()
            sizes.append(self.driver.rows())


def picked(items, pick):
    return items[pick % len(items)] if items else None


class Clock:
    """Stands still but for a microsecond at each reading."""

    def set(self, seconds):
        self._time = datetime(2025, 1, 1, tzinfo=UTC) + timedelta(seconds=seconds)

    def now(self, _zone):
        self._time += timedelta(microseconds=1)
        return self._time


@pytest.fixture
def new_homes(beholder, configure, tmp_path, empty_home, monkeypatch, request):
    on_postgres = request.config.getoption("postgres")
    monkeypatch.setattr(base, "datetime", SimpleNamespace(now=(clock := Clock()).now))
    home().database(create=True)
    home().close()

    def make():
        folder = Path(tempfile.mkdtemp(dir=tmp_path))
        for place in ("desk", "laptop"):
            shutil.copytree(empty_home, folder / place)
        new_database = on_postgres and request.getfixturevalue("new_database")
        return TwoHomes(Driver(beholder, configure, folder, new_database), clock, not on_postgres)

    return make


def test_two_homes_end_with_the_marks_that_the_model_predicts(new_homes):
    run_state_machine_as_test(new_homes, settings=settings(max_examples=12, stateful_step_count=30))

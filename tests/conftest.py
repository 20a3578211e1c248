"""Each test gets a home of its own. The real model embeds the cartoon faces once."""

import csv
import io
import json
import os
import shutil
import sys

import pytest
from hypothesis import settings

from beholder.cli.app import run
from beholder.core.analysis import ontology
from beholder.core.analysis.analysis import Selection
from beholder.core.attributes.attribute import Attribute
from beholder.core.learning.stage import Stage
from beholder.core.samples.cartoons import draw_sample
from beholder.core.studies import design
from beholder.core.workflows.analysis import tagging
from beholder.core.workflows.collections import collections, indexing
from beholder.core.workflows.profiles import invitations, profiles
from beholder.core.workflows.search import new_rounds
from beholder.core.workflows.search.context import Search
from beholder.core.workflows.sessions import sessions
from beholder.core.workflows.studies import lifecycle, participants
from beholder.db.models import Suggestion
from beholder.db.schema import METADATA
from beholder.pages.server.served import home
from benchmarks.simulated_participant import take_session
from tests import postgres_server

settings.register_profile("seeded", derandomize=True, max_examples=40, deadline=None, database=None)
settings.load_profile("seeded")

FACES = 96
GUILTY = "a person looking guilty"


def pytest_addoption(parser):
    parser.addoption("--postgres", action="store_true", help="Keep each home's rows in PostgreSQL.")


@pytest.fixture(scope="session")
def new_database():
    if not postgres_server.INSTALLED and not os.environ.get("CI"):
        pytest.skip("Install PostgreSQL.")
    with postgres_server.running() as make:
        yield make


def every_row():
    with home().reading() as db:
        return {
            table.name: db.execute(table.select().order_by(*table.primary_key)).all()
            for table in METADATA.sorted_tables
        }


def move_home(patch, folder):
    for name in list(os.environ):
        if name.startswith(("BEHOLDER_", "GROQ_")):
            patch.delenv(name)
    patch.setenv("BEHOLDER_HOME", str(folder))
    patch.setenv("BEHOLDER_SAE", "collection")
    home.cache_clear()


@pytest.fixture(autouse=True)
def empty_home(tmp_path, monkeypatch, request):
    move_home(monkeypatch, tmp_path / "home")
    if request.config.getoption("postgres"):
        if request.node.get_closest_marker("sqlite"):
            pytest.skip("About the SQLite file.")
        monkeypatch.setenv("BEHOLDER_DATABASE_URL", request.getfixturevalue("new_database")())
    return tmp_path / "home"


@pytest.fixture
def configure(monkeypatch):
    def set_variables(**variables):
        for name, value in variables.items():
            monkeypatch.setenv(name, str(value))
        home.cache_clear()

    return set_variables


@pytest.fixture(scope="session")
def faces_folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("faces")
    draw_sample(folder, FACES)
    return folder


@pytest.fixture(scope="session")
def tagged(faces_folder):
    """The files that have each tag."""
    with (faces_folder / "tags.csv").open() as table:
        rows = list(csv.DictReader(table))
    return {tag: {row["file"] for row in rows if row[tag] == "1"} for tag in rows[0]}


@pytest.fixture(scope="session")
def warm_cache(faces_folder, tmp_path_factory):
    folder = tmp_path_factory.mktemp("warm")
    with pytest.MonkeyPatch.context() as patch:
        move_home(patch, folder)
        indexing.add(home(), "faces", faces_folder)
        for stage in Stage:
            new_rounds.top_results(home(), Search("faces", GUILTY, stage=stage), 1)
    home.cache_clear()
    return folder / "cache"


@pytest.fixture
def cached(warm_cache, empty_home):
    """A home that has the faces' vectors, but no collection."""
    shutil.copytree(warm_cache, empty_home / "cache")


@pytest.fixture
def faces(cached, faces_folder):
    indexing.add(home(), "faces", faces_folder)


class Terminal:
    """The command line, in this process."""

    def __init__(self, patch, capsys):
        self._patch, self._capsys = patch, capsys

    def __call__(self, *arguments):
        code, out, err = self.run(*arguments)
        assert not code, err
        return out

    def run(self, *arguments):
        self._patch.setattr(sys, "argv", ["beholder", *map(str, arguments)])
        with pytest.raises(SystemExit) as exit:
            run()
        return exit.value.code, *self._capsys.readouterr()

    def json(self, *arguments):
        return json.loads(self(*arguments, "--json"))

    def error(self, *arguments):
        code, out, err = self.run(*arguments)
        assert code and not out and err.count("\n") == 1, (code, out, err)
        return err

    def declined(self, *arguments):
        """What it asks, when the answer is no."""
        self._patch.setattr(sys, "stdin", io.StringIO("n\n"))
        code, _, err = self.run(*arguments)
        assert code and "Nothing was changed" in err
        return err

    def files(self, *arguments):
        return [result["file"] for result in self.json("search", *arguments)["results"]]


@pytest.fixture
def beholder(monkeypatch, capsys):
    return Terminal(monkeypatch, capsys)


@pytest.fixture
def mark(beholder, tmp_path):
    """Imports marks, given as {file: mark}."""

    def import_marks(marks, user="ann", concept=GUILTY, collection="faces"):
        table = tmp_path / "marks.csv"
        table.write_text("file,mark\n" + "".join(f"{f},{m}\n" for f, m in marks.items()))
        return beholder("mark", collection, concept, table, "--user", user)

    return import_marks


def face(number):
    return f"face_{number:03}.jpg"


@pytest.fixture
def filled(faces, mark, beholder, tagged, tmp_path):
    """A home with rows in every table. Gives them."""
    beholder("search", "faces", GUILTY, "--user", "ann")
    mark({face(n): face(n) in tagged["hat"] for n in range(1, 40)})
    mark({face(1): "unsure", face(50): "yes"}, concept="Chapeaux à l’été")
    profiles.merge(
        profiles.require(home(), "ann", "chapeaux à l’été"), profiles.require(home(), "ann", GUILTY)
    )
    profiles.edit_attribute(home(), "ann", GUILTY, Attribute("=a hat", True, 0.5))
    sessions.save(home(), sessions.current(home(), "ann").id, "Monday", "Line one\nline two")
    invitations.invite(home(), "bo")
    conditions = [{"name": "Plain", "stage": 1}, {"name": "Mine", "stage": 7}]
    small = {"name": "S", "collection": "faces", "concepts": [GUILTY], "k": 4, "sessions": 1}
    study, _ = lifecycle.launch(home(), design.checked(small | {"conditions": conditions}))
    person = take_session(study, participants.consent(study, None), lambda _: "relevant")
    participants.set_excluded(person, True, "One answer")
    beholder("analyze", "faces", GUILTY, "--user", "ann")
    collection = collections.named(home(), "faces")
    tagging.estimate_by_phrase(collection, "a hat", 0.2)
    tagging.keep_selection(collection, "Hats", Selection(any=("hat",)))
    tagging.set_ontology(collection, ontology.FACES + "\n# Mine")
    with home().writing() as db:
        db.add(Suggestion(key="k", model="m", instructions="i", question="q", error="It failed."))
    assert all(every_row().values())
    return every_row()

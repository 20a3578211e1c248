"""Beholder as a guest in someone else's program."""

import shutil
import subprocess
import sys
from pathlib import Path

import nbformat
import pytest
from nbclient import NotebookClient

from tests.conftest import GUILTY, face

pytestmark = pytest.mark.sqlite
ROOT = Path(__file__).parents[1]
LOADED = "print(*sorted({'numpy', 'pandas', 'scipy', 'sqlalchemy', 'torch'} & set(sys.modules)))"


def python(script, folder, *arguments):
    (folder / "script.py").write_text(script)
    command = [sys.executable, "script.py", *map(str, arguments)]
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True)
    assert not done.returncode, done.stderr
    return done.stdout.splitlines()


def test_importing_loads_no_large_library(tmp_path):
    assert python(f"import sys, beholder\nbeholder.BeholderError\n{LOADED}", tmp_path) == [""]


def test_the_everyday_commands_start_without_pandas(faces, mark, tmp_path):
    mark({face(1): "yes", face(2): "no"})
    script = f"""
import sys
from beholder.cli.app import app
own = ["faces", {GUILTY!r}, "--user", "ann"]
for command in (
    ["search", *own], ["mark", *own, "marks.csv"], ["label", *own, "--out", "labels.csv"],
    ["explain", *own, {face(3)!r}], ["doubts", *own], ["sessions"],
):
    app(command, standalone_mode=False)
{LOADED}
"""
    assert "pandas" not in python(script, tmp_path)[-1]


def test_it_leaves_the_host_and_its_own_core_and_db_alone(faces_folder, tmp_path):
    (tmp_path / "photos").mkdir()
    for number in (1, 2, 3):
        shutil.copy(faces_folder / face(number), tmp_path / "photos")
    for name in ("core", "db", "api", "cli", "pages"):
        (tmp_path / f"{name}.py").write_text("OWNER = 'the user'")
    script = f"""
import logging, multiprocessing, os, random, signal, sys
import numpy, pandas, PIL.Image, PIL.ImageFile, torch
import core

def state():
    return {{
        "path": list(sys.path), "folder": os.getcwd(), "environment": dict(os.environ),
        "logging": (logging.root.level, list(logging.root.handlers)),
        "streams": (sys.stdout, sys.stderr, sys.excepthook, signal.getsignal(signal.SIGINT)),
        "pillow": (PIL.Image.MAX_IMAGE_PIXELS, PIL.ImageFile.LOAD_TRUNCATED_IMAGES),
        "random": (random.getstate(), numpy.random.get_state()[1].tolist()),
        "torch": (torch.get_num_threads(), torch.is_grad_enabled(), torch.get_default_dtype()),
        "numpy": numpy.geterr(), "processes": multiprocessing.get_start_method(allow_none=True),
        "blocked": [name for name, module in sys.modules.items() if module is None],
    }}

before = state()
import beholder
home = beholder.open("a home")
photos, hat = home.add("photos", "photos"), home.profile("a hat", "ann")
hat.mark(photos, {{{face(1)!r}: True, {face(2)!r}: False}})
print(len(hat.search(photos)), len(hat.classifier(photos).predict("photos")))
import api, cli, db, pages
print({{module.OWNER for module in (api, cli, core, db, pages)}})
print([name for name, value in state().items() if value != before[name]])
"""
    assert python(script, tmp_path) == ["1 3", "{'the user'}", "[]"]


def test_a_notebook_shows_progress_and_thumbnails(cached, faces_folder, tmp_path):
    cells = [
        f"import beholder; faces = beholder.open().add('faces', {str(faces_folder)!r})",
        f"faces.search({GUILTY!r}, k=5, stage=1)",
        f"hat = faces.home.profile('a hat', 'ann'); hat.mark(faces, {{{face(1)!r}: True}})",
        "from PIL import Image; hat.classifier(faces).predict([Image.new('RGB', (9, 9))])",
    ]
    notebook = nbformat.v4.new_notebook(cells=list(map(nbformat.v4.new_code_cell, cells)))
    client, sent = NotebookClient(notebook, resources={"metadata": {"path": tmp_path}}), []
    process = client.process_message
    client.process_message = lambda message, *rest: sent.append(message) or process(message, *rest)
    client.execute()
    assert any("<progress" in str(message["content"]) for message in sent)
    assert "<progress" not in str(notebook.cells[0].outputs)
    grids = [notebook.cells[at].outputs[-1].data["text/html"] for at in (1, 3)]
    assert [grid.count("data:image/jpeg") for grid in grids] == [5, 1]


def test_a_script_is_type_checked_against_the_wheel(tmp_path):
    ignored = shutil.ignore_patterns(".*", "build", "*.egg-info", "tests")
    shutil.copytree(ROOT, tmp_path / "source", ignore=ignored)
    options = ["--no-deps", "--no-build-isolation", "--no-index", "--target", tmp_path / "site"]
    subprocess.run(
        [sys.executable, "-m", "pip", "install", *options, tmp_path / "source"], check=True
    )
    assert (tmp_path / "site/beholder/api/grid.html").exists()
    (tmp_path / "script.py").write_text("""import beholder
home: beholder.Home = beholder.open("home")
dogs: beholder.Collection = home.add("dogs", "photos/", model="clip")
sad: beholder.Profile = home.profile("a sad dog", user="ann")
sad.mark(dogs, {"a.jpg": "relevant"})
sad.search(dogs, k=24, mode="teach", stage=7)
classifier: beholder.Classifier = beholder.load("sad.safetensors")
sad.search(dogs, k="many")
beholder.opne()
""")
    checked = subprocess.run(
        [sys.executable, "-m", "mypy", "--strict", "script.py"],
        cwd=tmp_path,
        env={"PYTHONPATH": str(tmp_path / "site")},
        capture_output=True,
        text=True,
    )
    errors = [line.split(": ")[0] for line in checked.stdout.splitlines() if ": error" in line]
    assert errors == ["script.py:8", "script.py:9"], checked.stdout

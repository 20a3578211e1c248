import io
import re
import shlex
import shutil
import sys
from pathlib import Path

import pytest
import typer

from beholder.cli.app import app
from beholder.core.settings import Settings
from tests.conftest import face

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
REFERENCE = (ROOT / "docs/reference.md").read_text(encoding="utf-8")


def test_the_reference_has_every_command_option_and_setting():
    for name, command in typer.main.get_command(app).commands.items():
        for each_name, each in getattr(command, "commands", {"": command}).items():
            row = re.search(rf"`beholder {name} ?{each_name}.*", REFERENCE)
            options = [o for parameter in each.params for o in parameter.opts if o.startswith("-")]
            assert row and all(option in row[0] for option in options), name
    assert all(f"{name.upper()}`" in REFERENCE for name in Settings.model_fields)


def test_every_link_leads_somewhere():
    for page in PAGES:
        for name, anchor in re.findall(r"\]\(([\w./]*)#?([\w-]*)\)", page.read_text("utf-8")):
            target = page.parent / (name or page.name)
            assert target.exists(), (page.name, name)
            if anchor:
                titles = re.findall(r"^#+ (.*)", target.read_text("utf-8"), re.MULTILINE)
                assert anchor in [
                    re.sub(r"[^\w -]", "", t).lower().replace(" ", "-") for t in titles
                ]


@pytest.mark.sqlite
def test_the_documented_commands_run(cached, beholder, faces_folder, tmp_path, monkeypatch):
    """But for a server's, which other tests run."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "stdin", io.StringIO("y\n"))
    shutil.copytree(faces_folder, "photos")
    Path("marks.csv").write_text(f"file,mark\n{face(1)},relevant\n")
    Path("results.csv").write_text(f"image,label,prediction\n{face(1)},a,b\n")
    text = "".join(page.read_text("utf-8") for page in PAGES if page.name != "server.md")
    for line, out in re.findall(r"^beholder (.*?)(?: > (.*))?$", text, re.MULTILINE):
        Path(out or "said").write_text(beholder(*shlex.split(line)))
    assert ",relevant,mark" in Path("labels.csv").read_text()
    assert Path("study.zip").exists() and Path("monday.zip").exists()


@pytest.mark.sqlite
@pytest.mark.filterwarnings("ignore::beholder.BeholderWarning")
def test_the_python_examples_run(cached, faces_folder, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copytree(faces_folder, "photos", ignore=shutil.ignore_patterns("tags.csv"))
    Path("new").mkdir()
    for number, name in enumerate(["photos/a.jpg", "photos/b.jpg", "new/1.jpg", "new/2.jpg"], 1):
        Path("photos", face(number)).rename(name)
    page, names = (ROOT / "docs/python.md").read_text("utf-8"), {}
    for example in re.findall(r"```python\n(.*?)```", page, re.DOTALL):
        exec(example, names)
    assert names["labels"].set_index("file").loc["a.jpg", "source"] == "mark"
    assert names["run"].overall.total == 94
    assert [profile.user for profile in names["other"].profiles()] == ["ann at work"]
    assert Path("pilot.zip").exists()

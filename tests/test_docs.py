import re
import shlex
import shutil
from pathlib import Path

import typer

from cli.app import app
from core.settings import Settings
from tests.conftest import face

ROOT = Path(__file__).parents[1]
REFERENCE = (ROOT / "docs/reference.md").read_text(encoding="utf-8")


def test_the_reference_has_every_command_option_and_setting():
    for name, command in typer.main.get_command(app).commands.items():
        for each_name, each in getattr(command, "commands", {"": command}).items():
            row = re.search(rf"`beholder {name} ?{each_name}.*", REFERENCE)
            options = [o for parameter in each.params for o in parameter.opts if o.startswith("-")]
            assert row and all(option in row[0] for option in options), name
    assert all(f"{name.upper()}`" in REFERENCE for name in Settings.model_fields)


def test_the_readmes_commands_run(cached, beholder, faces_folder, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copytree(faces_folder, "photos")
    Path("marks.csv").write_text(f"file,mark\n{face(1)},relevant\n")
    readme = (ROOT / "README.md").read_text(encoding="utf-8")
    for line in re.findall(r"^beholder (.*)", readme, re.MULTILINE):
        beholder(*shlex.split(line))
    assert ",relevant,mark" in Path("labels.csv").read_text()

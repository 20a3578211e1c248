"""However the app is started, it has the same safe defaults."""

import shutil
import socket
import subprocess
import sys
from pathlib import Path

import httpx
import pytest
from playwright.sync_api import expect

from benchmarks.app_server import App

ROOT = Path(__file__).parents[2]


def from_the_checkout(folder):
    return App(
        folder,
        (sys.executable, "-m", "streamlit", "run", ROOT / "streamlit_app.py", "--server.port"),
    )


def from_a_wheel(folder):
    ignored = shutil.ignore_patterns(".venv", ".git", ".*_cache", "build", "*.egg-info")
    shutil.copytree(ROOT, folder / "source", ignore=ignored)
    options = ["--no-deps", "--no-build-isolation", "--no-index", "--target", folder / "site"]
    subprocess.run(
        [sys.executable, "-m", "pip", "install", *options, folder / "source"], check=True
    )
    assert {path.name.split("-")[0] for path in (folder / "site").iterdir()} == {"beholder", "bin"}
    return App(
        folder, (folder / "site/bin/beholder", "serve", "--port"), PYTHONPATH=str(folder / "site")
    )


@pytest.mark.parametrize("way", [from_the_checkout, from_a_wheel])
def test_the_app_works_and_keeps_to_itself(faces, page, tmp_path, way):
    with way(tmp_path) as app:
        page.start(app)
        expect(page.tiles.first.locator("img")).to_have_js_property("naturalWidth", 256)
        for name, text in {
            "Concepts": "No concepts yet",
            "Sessions": "Resume",
            "Collections": "96 images",
        }.items():
            page.visit(name)
            page.sees(text)

        thumbnail = "/beholder/thumbnails/" + "0" * 64
        assert app.get(thumbnail, Host="localhost").status_code == 404
        assert app.get(thumbnail, Host="other.example").status_code == 400
        assert app.get("/", Host="other.example").status_code == 400
        origins = [app.url, "http://other.example"]
        posted = [
            httpx.post(f"{app.url}/beholder/marks", json=[], headers={"Origin": o}, trust_env=False)
            for o in origins
        ]
        assert [each.status_code for each in posted] == [200, 400]
        if sys.platform == "linux":  # Where a wildcard listener would answer on this address too.
            with pytest.raises(ConnectionRefusedError):
                socket.create_connection(("127.0.0.2", app.port))

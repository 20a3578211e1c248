"""Stopping a download. A server on loopback stands in for the hub and for Oxford."""

import threading
from contextlib import suppress
from http.server import BaseHTTPRequestHandler

import pytest
from huggingface_hub import constants
from torchvision.datasets import OxfordIIITPet

from beholder.core.encoders import hub
from beholder.core.progress import silent
from beholder.core.samples import pets
from tests.llm_server import serving

pytestmark = pytest.mark.sqlite
MEGABYTES = 64


class LargeFile(BaseHTTPRequestHandler):
    def do_HEAD(self):
        self.send_response(200)
        self.send_header("Content-Length", MEGABYTES << 20)
        self.send_header("ETag", "a" * 40)
        self.send_header("X-Repo-Commit", "b" * 40)
        self.end_headers()

    def do_GET(self):
        self.do_HEAD()
        try:
            for _ in range(MEGABYTES):
                self.wfile.write(bytes(1 << 20))
        except OSError:
            self.server.cut_off.set()

    def log_message(self, *_):
        pass


class Stop(BaseException):
    pass


def stop(step, done, total):
    if total:
        raise Stop


@pytest.fixture
def server():
    with serving(LargeFile) as running:
        running.cut_off = threading.Event()
        yield running


def test_a_model_downloads_after_another_download_was_stopped(server, monkeypatch, tmp_path):
    url = server.url + "/{repo_id}/resolve/{revision}/{filename}"
    monkeypatch.setattr(constants, "HUGGINGFACE_CO_URL_TEMPLATE", url)
    monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path / "hub"))
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", False)
    files = []

    def download(report):
        with suppress(Stop):
            files.append(hub.download("own/model", "weights", "a model", report))

    download(stop)
    assert server.cut_off.wait(20) and not files
    next_job = threading.Thread(target=download, args=[silent], daemon=True)
    next_job.start()
    next_job.join(30)
    assert [file.stat().st_size for file in files] == [MEGABYTES << 20]


def test_stop_ends_the_pets_download_and_leaves_no_file(server, monkeypatch, tmp_path):
    monkeypatch.setattr(OxfordIIITPet, "_RESOURCES", [(f"{server.url}/images.tar.gz", "")])
    with pytest.raises(Stop):
        pets.download(tmp_path / "pets", stop)
    assert server.cut_off.wait(20) and not list((tmp_path / "pets").glob("*/*"))

"""Behind a proxy that rewrites Host, as nginx does by default."""

import os
import shutil
import subprocess
import sys
from contextlib import contextmanager

import httpx
import pytest
from playwright.sync_api import expect

from beholder.cli.serve import APP
from beholder.core.workflows.collections import indexing
from beholder.core.workflows.studies import participants
from beholder.core.workflows.studies.results import StudyResults
from beholder.pages.server.served import home
from benchmarks.app_server import App, vacant_port
from tests.browser.test_taking_part import session
from tests.conftest import every_row
from tests.test_studies import launch

PASSWORD = "correct horse battery"
NGINX = shutil.which("nginx", path=f"{os.environ['PATH']}{os.pathsep}/usr/sbin")
# Streamlit's two ways to find the machine's address only leave a note, so nothing is sent.
WATCHED = """
from streamlit import net_util
net_util.get_external_ip = net_util.get_internal_ip = lambda: print("LOOKED UP", flush=True)
"""
SERVE = (
    sys.executable,
    "-c",
    f"{WATCHED}import runpy; runpy.run_module('beholder', {{}}, '__main__')",
)
SERVE = (*SERVE, "serve", "--port")
# As in docs/server.md, but for TLS.
CONFIGURATION = """
daemon off; master_process off; pid nginx.pid; events {{}}
http {{
    log_format routes "$upstream_addr $http_user_agent $uri";
    access_log routes.log routes;
    client_body_temp_path .; proxy_temp_path .; fastcgi_temp_path .;
    uwsgi_temp_path .; scgi_temp_path .;
    upstream beholder {{
        hash $remote_addr$http_user_agent;
        server 127.0.0.1:{};
        server 127.0.0.1:{};
    }}
    server {{
        listen 127.0.0.1:{};
        client_max_body_size 2000m;
        location / {{
            proxy_pass http://beholder;
            proxy_http_version 1.1;
            proxy_set_header Upgrade $http_upgrade;
            proxy_set_header Connection $http_connection;
        }}
    }}
}}
"""


def handshake(app, host, origin):
    """The status of a browser's request for Streamlit's WebSocket."""
    upgrade = {
        "Connection": "Upgrade",
        "Upgrade": "websocket",
        "Sec-WebSocket-Version": "13",
        "Sec-WebSocket-Key": "AAAAAAAAAAAAAAAAAAAAAA==",
    }
    headers = upgrade | {"Host": host, "Origin": origin}
    with app.client.stream("GET", "/_stcore/stream", headers=headers) as reply:
        return reply.status_code


def test_the_public_origin_gets_its_websocket_and_no_address_is_looked_up(tmp_path):
    public = {"BEHOLDER_PUBLIC_URL": "https://Study.example:443/"}
    with App(tmp_path, SERVE, BEHOLDER_OWNER_PASSWORD=PASSWORD, **public) as app:
        for host in ("study.example", f"127.0.0.1:{app.port}", "beholder"):
            assert handshake(app, host, "https://study.example") == 101
            assert handshake(app, host, "https://other.example") == 403
        assert handshake(app, "other.example", "https://other.example") == 403
    assert "LOOKED UP" not in app.log.read_text()


def test_the_greeting_of_an_app_on_every_interface_looks_no_address_up():
    greet = """
from streamlit import config
from streamlit.web import bootstrap
config.set_option("server.address", "0.0.0.0")
config.set_option("server.headless", True)
bootstrap._print_url(False)
"""
    said = subprocess.check_output(
        [sys.executable, "-c", WATCHED + greet], cwd=APP.parent, text=True
    )
    assert "http://localhost" in said and "LOOKED UP" not in said


def test_commands_print_links_to_the_port_that_is_served(faces, beholder, tmp_path):
    launch()
    with App(tmp_path) as app:
        assert f"http://localhost:{app.port}/?take_part=" in beholder("study", "invite", "Small")
    assert "http://localhost:8501/?take_part=" in beholder("study", "invite", "Small")


@contextmanager
def nginx(folder, port, apps):
    if not NGINX and not os.environ.get("CI"):
        pytest.skip("Install nginx.")
    (folder / "nginx.conf").write_text(CONFIGURATION.format(*(app.port for app in apps), port))
    with subprocess.Popen([NGINX, "-p", folder, "-c", "nginx.conf", "-e", "errors.log"]) as proxy:
        try:
            with httpx.Client(transport=httpx.HTTPTransport(retries=8), trust_env=False) as client:
                client.get(f"http://127.0.0.1:{port}/_stcore/health").raise_for_status()
            yield
        finally:
            proxy.terminate()


def test_two_processes_serve_one_study_and_lose_no_mark(
    cached, faces_folder, new_database, configure, new_page, tmp_path
):
    url = f"http://127.0.0.1:{(port := vacant_port())}"
    configure(
        BEHOLDER_DATABASE_URL=new_database(),
        BEHOLDER_PUBLIC_URL=url,
        BEHOLDER_OWNER_PASSWORD=PASSWORD,
    )
    indexing.add(home(), "faces", faces_folder)
    study, given = launch(k=3, sessions=1, questions=[{"text": "Was it easy?"}]), []

    def take_part(device, key, after_three_marks=lambda: None):
        def mark(tile):
            tile.press(key)
            given.append(key)
            if given.count(key) == 3:
                after_three_marks()

        page = new_page(user_agent=device)
        page.goto(participants.link(url, study.token))
        page.click("I agree to take part")
        session(page, mark)
        page.sees(study.design.completion_code)

    def servers(device):
        """The processes that have answered a device."""
        lines = (tmp_path / "routes.log").read_text().splitlines()
        return {app for app in apps for line in lines if f":{app.port} {device} " in line}

    with (
        App(tmp_path, SERVE) as first,
        App(tmp_path, SERVE) as second,
        nginx(tmp_path, port, apps := (first, second)),
    ):
        owner = new_page(user_agent="owner")
        owner.goto(url)
        owner.enter("The owner's password", PASSWORD)
        owner.sees("Who is searching?")
        (owners,) = servers("owner")

        # nginx's hash sends one of these devices to each process.
        take_part("laptop", "y")
        assert servers("laptop") == {owners}
        other = second if owners is first else first
        take_part("phone", "n", after_three_marks=other.kill)
        assert servers("phone") == {other, owners}

        for _ in range(3):
            owner.goto(f"{url}/studies")
            expect(owner.get_by_role("link", name="Download all results")).to_be_visible()

    marks = StudyResults(study).marks
    assert marks["mark"].tolist() == [{"y": "relevant", "n": "irrelevant"}[key] for key in given]
    assert len(every_row()["marks"]) == (marks["purpose"] == "pool").sum()
    assert not any(word in first.log.read_text() for word in ("Traceback", "LOOKED UP"))

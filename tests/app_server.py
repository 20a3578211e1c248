"""The app in a process of its own, on loopback."""

import os
import socket
import subprocess
import sys
import time
from contextlib import suppress

import httpx

SERVE = (sys.executable, "-m", "beholder", "serve", "--port")


class App:
    def __init__(self, folder, command=SERVE, **variables):
        with socket.create_server(("127.0.0.1", 0)) as vacant:
            self.port = vacant.getsockname()[1]
        self.url = f"http://127.0.0.1:{self.port}"
        self.log = folder / "server.log"
        self._folder, self._command, self._variables = folder, command, variables

    def start(self):
        with self.log.open("a") as log:
            self._process = subprocess.Popen(
                [*self._command, str(self.port)],
                cwd=self._folder,
                env=os.environ | {"STREAMLIT_SERVER_HEADLESS": "true"} | self._variables,
                stdout=log,
                stderr=log,
            )
        deadline = time.monotonic() + 90
        while self._process.poll() is None and time.monotonic() < deadline:
            with suppress(httpx.TransportError):
                if self.get("/_stcore/health").is_success:
                    return self
            time.sleep(0.1)
        self.kill()
        raise AssertionError(self.log.read_text())

    def kill(self):
        self._process.kill()
        self._process.wait()

    def get(self, path, **headers):
        return httpx.get(self.url + path, headers=headers, trust_env=False)

    def __enter__(self):
        return self.start()

    def __exit__(self, *_):
        self.kill()

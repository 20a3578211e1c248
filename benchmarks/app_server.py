"""The app in a process of its own, on loopback, for benchmarks and tests."""

import os
import socket
import subprocess
import sys
import time
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Self

import httpx

SERVE = (sys.executable, "-m", "beholder", "serve", "--port")


class App:
    def __init__(
        self, folder: Path, command: Sequence[str | Path] = SERVE, **variables: str
    ) -> None:
        with socket.create_server(("127.0.0.1", 0)) as vacant:
            self.port = vacant.getsockname()[1]
        self.url = f"http://127.0.0.1:{self.port}"
        self.log = folder / "server.log"
        self._folder, self._command, self._variables = folder, command, variables

    def start(self) -> Self:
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
        raise RuntimeError(self.log.read_text())

    def kill(self) -> None:
        self._process.kill()
        self._process.wait()

    def get(self, path: str, **headers: str) -> httpx.Response:
        return httpx.get(self.url + path, headers=headers, trust_env=False)

    def __enter__(self) -> Self:
        return self.start()

    def __exit__(self, *_: object) -> None:
        self.kill()

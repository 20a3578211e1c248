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


def vacant_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as vacant:
        return int(vacant.getsockname()[1])


class App:
    def __init__(
        self, folder: Path, command: Sequence[str | Path] = SERVE, **variables: str
    ) -> None:
        self.port = vacant_port()
        self.url = f"http://127.0.0.1:{self.port}"
        self.client = httpx.Client(base_url=self.url, trust_env=False, timeout=60)
        self.log = folder / "server.log"
        self._folder, self._command, self._variables = folder, command, variables

    def start(self) -> Self:
        with self.log.open("a") as log:
            self.process = subprocess.Popen(
                [*self._command, str(self.port)],
                cwd=self._folder,
                env=os.environ | {"STREAMLIT_SERVER_HEADLESS": "true"} | self._variables,
                stdout=log,
                stderr=log,
            )
        deadline = time.monotonic() + 90
        while self.process.poll() is None and time.monotonic() < deadline:
            with suppress(httpx.TransportError):
                if self.get("/_stcore/health").is_success:
                    return self
            time.sleep(0.05)
        self.kill()
        raise RuntimeError(self.log.read_text())

    def kill(self) -> None:
        self.process.kill()
        self.process.wait()

    def get(self, path: str, **headers: str) -> httpx.Response:
        return self.client.get(path, headers=headers)

    def __enter__(self) -> Self:
        return self.start()

    def __exit__(self, *_: object) -> None:
        self.kill()

"""Where a home is being served, so that a command can print links that work."""

from collections.abc import Iterator
from contextlib import contextmanager
from urllib.parse import quote, unquote

from filelock import FileLock, Timeout

from beholder.core.workflows.home import Home

DEFAULT = "http://localhost:8501"


@contextmanager
def announced(home: Home, host: str, port: int) -> Iterator[None]:
    """Holds a lock named after the address. Unlike a file, a lock ends with a killed process."""
    host = "localhost" if host in ("127.0.0.1", "0.0.0.0", "::") else host
    url = f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"
    folder = home.cache / "served"
    folder.mkdir(parents=True, exist_ok=True)
    with FileLock(folder / quote(url, safe="")):
        yield


def current(home: Home) -> str:
    """The public URL, or else the address of a running app, or else the default one."""
    if public_url := home.settings.public_url:
        return public_url
    for lock in sorted(home.cache.glob("served/*")):
        try:
            with FileLock(lock, timeout=0):
                continue
        except Timeout:
            return unquote(lock.name)
    return DEFAULT

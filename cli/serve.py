"""`beholder serve`"""

from pathlib import Path
from typing import Annotated

import typer

from beholder.cli.terminal import say

APP = Path(__file__).parent.parent / "streamlit_app.py"


def serve(
    host: Annotated[str | None, typer.Option(help="The address to listen on: 127.0.0.1.")] = None,
    port: Annotated[
        int | None, typer.Option(min=1, max=65535, help="8501, or the next free.")
    ] = None,
) -> None:
    """Open the app."""
    from streamlit.web import cli

    from beholder.core.settings import read_settings

    say(f"Your data is in {read_settings().home}")
    options = {"--server.address": host, "--server.port": port}
    if host not in ("0.0.0.0", "::"):
        options["--browser.serverAddress"] = host or "127.0.0.1"
    cli.main(["run", str(APP), *(f"{name}={value}" for name, value in options.items() if value)])

"""Keeping Streamlit's upload route from those who hold no pass."""

from starlette.concurrency import run_in_threadpool
from starlette.requests import HTTPConnection
from starlette.responses import Response
from starlette.types import ASGIApp, Receive, Scope, Send

from beholder.pages.server import access


class UploadsNeedAPass:
    """It holds each file in memory, and anyone who can open a page has a session to send one to."""

    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        is_upload = "/_stcore/upload_file" in scope.get("path", "")
        if is_upload and not await run_in_threadpool(access.visitor, HTTPConnection(scope).cookies):
            await Response(status_code=401)(scope, receive, send)
        else:
            await self._app(scope, receive, send)

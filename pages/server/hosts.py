"""Refusing requests made under another site's name, as in DNS rebinding."""

import ipaddress
import socket
from contextlib import suppress
from urllib.parse import urlsplit

import streamlit as st
from starlette.datastructures import Headers
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Receive, Scope, Send
from starlette.websockets import WebSocketClose

from core.workflows.home import home


class OwnHostsOnly:
    def __init__(self, app: ASGIApp) -> None:
        self._app = app
        address = st.get_option("server.address")
        extra = home().settings.allowed_hosts.replace(",", " ").split()
        self._names = {name.lower() for name in ("localhost", "127.0.0.1", "::1", address, *extra)}
        self._any_address = address in ("0.0.0.0", "::")
        if self._any_address:
            self._names.add(socket.gethostname().lower())

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan" or self._is_own(Headers(scope=scope)):
            await self._app(scope, receive, send)
        elif scope["type"] == "websocket":
            await WebSocketClose(1008)(scope, receive, send)
        else:
            refusal = "Beholder does not answer to this host name. See BEHOLDER_ALLOWED_HOSTS."
            await PlainTextResponse(refusal, 400)(scope, receive, send)

    def _is_own(self, headers: Headers) -> bool:
        host = headers.get("host", "")
        with suppress(ValueError):
            # Another site's page may not use a browser that can reach Beholder.
            if "origin" in headers and urlsplit(headers["origin"]).netloc != host:
                return False
            name = urlsplit(f"//{host}").hostname or ""
            return name in self._names or (self._any_address and bool(ipaddress.ip_address(name)))
        return False

"""Refusing requests made under another site's name, as in DNS rebinding."""

import ipaddress
import socket
from contextlib import suppress
from urllib.parse import urlsplit

import streamlit as st
from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Receive, Scope, Send
from starlette.websockets import WebSocketClose

from beholder.pages.server import access
from beholder.pages.server.served import home


class OwnHostsOnly:
    def __init__(self, app: ASGIApp) -> None:
        self._app = app
        address = st.get_option("server.address")
        settings = home().settings
        self._public = urlsplit(settings.public_url or "")
        extra = [
            *settings.allowed_hosts.replace(",", " ").split(),
            self._public.hostname or address,
        ]
        self._names = {name.lower() for name in ("localhost", "127.0.0.1", "::1", address, *extra)}
        self._any_address = address in ("0.0.0.0", "::")
        if self._any_address:
            self._names.add(socket.gethostname().lower())

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan":
            await self._app(scope, receive, send)
        elif self._is_own(headers := MutableHeaders(scope=scope)):
            # A proxy may have rewritten Host. If it differs from Origin, Streamlit asks an outside
            # service for this machine's address, and then refuses the WebSocket.
            if "origin" in headers:
                headers["host"] = urlsplit(headers["origin"]).netloc
            await self._app(scope, receive, send)
        elif scope["type"] == "websocket":
            await WebSocketClose(1008)(scope, receive, send)
        else:
            refusal = "Beholder does not answer to this host name. See BEHOLDER_PUBLIC_URL."
            await PlainTextResponse(refusal, 400)(scope, receive, send)

    def _is_own(self, headers: Headers) -> bool:
        host = headers.get("host", "")
        if not access.is_guarded() and ("x-forwarded-for" in headers or "forwarded" in headers):
            return False  # A proxy or tunnel that was set up without a login.
        with suppress(ValueError):
            # Another site's page may not use a browser that can reach Beholder.
            origin = urlsplit(headers.get("origin", f"//{host}")).netloc
            if not origin or origin not in (host, self._public.netloc):
                return False
            name = urlsplit(f"//{host}").hostname or ""
            if self._public.netloc and name and "." not in name:
                return True  # nginx sends its upstream's name, which no site can have.
            return name in self._names or (self._any_address and bool(ipaddress.ip_address(name)))
        return False

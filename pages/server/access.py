"""Who gets in. On one's own machine that is everyone; beyond it, those who hold a pass."""

import hmac
import secrets
import threading
import time
from collections.abc import Mapping
from dataclasses import dataclass

import streamlit as st

from beholder.core.errors import BeholderError
from beholder.core.workflows.profiles import invitations
from beholder.pages.server.served import home

COOKIE = "beholder_pass"
LOOPBACK = ("127.0.0.1", "localhost", "::1")
PASS_SECONDS = 30 * 24 * 3600
LONGEST_WAIT = 60

# In memory, so that a restart, as after a change of password, signs the owner out everywhere.
_owner_passes: dict[str, float] = {}
_tickets: set[str] = set()


@dataclass(frozen=True)
class Visitor:
    labeller: str | None = None
    """The one user that they are. None is the owner."""

    @property
    def is_owner(self) -> bool:
        return self.labeller is None


def has_oidc() -> bool:
    return (
        bool(home().settings.owner_email)
        and st.secrets.load_if_toml_exists()
        and "auth" in st.secrets
    )


def is_guarded() -> bool:
    settings = home().settings
    return bool(settings.owner_password or settings.owner_email)


def require_a_lock(address: str | None) -> None:
    settings = home().settings
    if settings.owner_email and not settings.owner_password and not has_oidc():
        raise BeholderError("BEHOLDER_OWNER_EMAIL needs an [auth] section in Streamlit's secrets.")
    if not is_guarded() and (
        address not in LOOPBACK or settings.public_url or settings.allowed_hosts
    ):
        raise BeholderError(
            "Beholder would be reachable from other machines, so it needs a login. Set "
            "BEHOLDER_OWNER_PASSWORD, or BEHOLDER_OWNER_EMAIL with Streamlit's OIDC login."
        )


def visitor(cookies: Mapping[str, str]) -> Visitor | None:
    held = cookies.get(COOKIE, "")
    if not is_guarded() or _owner_passes.get(held, 0) > time.time():
        return Visitor()
    user = invitations.user_of(home(), held) if held else None
    return Visitor(user) if user else None


def owner_ticket() -> str:
    """Good for one owner's pass, as a URL may end up in a log."""
    _tickets.add(ticket := secrets.token_hex(32))
    return ticket


def pass_for(token: str) -> str | None:
    """In exchange for an owner's ticket or a labeller's invitation."""
    if token not in _tickets:
        return token if invitations.user_of(home(), token) else None
    _tickets.discard(token)
    _owner_passes[made := secrets.token_hex(32)] = time.time() + PASS_SECONDS
    return made


def end_pass(held: str) -> None:
    _owner_passes.pop(held, None)


class Door:
    """Each wrong password doubles the wait before the next is looked at, from whatever address."""

    def __init__(self) -> None:
        self._lock, self._wait, self._opens = threading.Lock(), 0.5, 0.0

    def ticket_for(self, password: str) -> str:
        expected = home().settings.owner_password
        with self._lock:
            if (left := self._opens - time.monotonic()) > 0:
                raise BeholderError(f"Too many tries. Wait {left + 0.5:.0f} s.")
            if expected and hmac.compare_digest(
                password.encode(), expected.get_secret_value().encode()
            ):
                self._wait = 0.5
                return owner_ticket()
            self._wait = min(2 * self._wait, LONGEST_WAIT)
            self._opens = time.monotonic() + self._wait
        raise BeholderError("That is not the password.")


door = Door()

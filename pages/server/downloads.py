"""Files that a page offers. Streamlit's own download URLs answer to anyone who has them."""

import secrets
import threading
from collections import OrderedDict
from collections.abc import Callable
from dataclasses import dataclass

from pages.server.access import Visitor

KEPT = 300


@dataclass(frozen=True)
class Offer:
    to: Visitor
    name: str
    content: Callable[[], bytes]
    """Called on the click, so a download is never older than a withdrawal."""


_offers: OrderedDict[str, Offer] = OrderedDict()
_lock = threading.Lock()


def offer(made: Offer, token: str | None) -> str:
    """Under a new token, or in the place of an earlier offer."""
    token = token or secrets.token_hex(16)
    with _lock:
        _offers[token] = made
        _offers.move_to_end(token)
        if len(_offers) > KEPT:
            _offers.popitem(last=False)
    return token


def offered(token: str, to: Visitor | None) -> Offer | None:
    found = _offers.get(token)
    return found if found and found.to == to else None

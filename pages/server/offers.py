"""What a page lets its visitor fetch. Streamlit's own download URLs answer to anyone."""

import secrets
import threading
from collections import OrderedDict
from collections.abc import Callable
from typing import Generic, TypeVar

from beholder.pages.server.access import Visitor

KEPT = 300
Offer = TypeVar("Offer")


class Offers(Generic[Offer]):
    def __init__(self) -> None:
        self._offers: OrderedDict[str, tuple[Visitor, Offer]] = OrderedDict()
        self._lock = threading.Lock()

    def make(self, to: Visitor, offer: Offer, token: str | None) -> str:
        """Under a new token, or in the place of an earlier offer."""
        token = token or secrets.token_hex(16)
        with self._lock:
            self._offers[token] = (to, offer)
            self._offers.move_to_end(token)
            if len(self._offers) > KEPT:
                self._offers.popitem(last=False)
        return token

    def find(self, token: str, to: Visitor | None) -> Offer | None:
        found = self._offers.get(token)
        return found[1] if found and found[0] == to else None


downloads = Offers[tuple[str, Callable[[], bytes]]]()
"""A name and its content, which is made on the click and so is never older than a withdrawal."""
shortcuts = Offers[Callable[[str], object]]()
"""From a grid's view to the data of the next."""

"""Teach image search what you mean. `beholder.open()` is the way in: see docs/python.md."""

import importlib
from typing import TYPE_CHECKING

from beholder.core.errors import BeholderError

__all__ = [
    "BeholderError",
    "BeholderWarning",
    "Classifier",
    "Collection",
    "Home",
    "Profile",
    "load",
    "open",
]

if TYPE_CHECKING:
    from beholder.api.classifier import Classifier, load
    from beholder.api.collection import Collection
    from beholder.api.feedback import BeholderWarning
    from beholder.api.home import Home, open
    from beholder.api.profile import Profile
else:
    # Each is imported when it is first used, so that importing Beholder costs nothing.
    _MODULES = {
        "BeholderWarning": "feedback",
        "Classifier": "classifier",
        "Collection": "collection",
        "Home": "home",
        "Profile": "profile",
        "load": "classifier",
        "open": "home",
    }

    def __getattr__(name: str) -> object:
        if name not in _MODULES:
            raise AttributeError(f"module 'beholder' has no attribute {name!r}")
        return getattr(importlib.import_module(f"beholder.api.{_MODULES[name]}"), name)

    def __dir__() -> list[str]:
        return __all__

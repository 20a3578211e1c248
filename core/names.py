"""Names and phrases as people type them."""

import unicodedata

from beholder.core import limits
from beholder.core.errors import BeholderError


def key(text: str) -> str:
    """What stays the same however `text` is cased, spaced or composed."""
    return " ".join(unicodedata.normalize("NFC", text).casefold().split())


def tidy(text: str, what: str, limit: int = limits.PHRASE_CHARACTERS) -> str:
    """`text` on one line, refused when empty or too long. `what` names it in the message."""
    line = " ".join(text.split())
    if not line:
        raise BeholderError(f"The {what} is empty.")
    if len(line) > limit:
        raise BeholderError(f"The {what} has {len(line):,} characters; the limit is {limit:,}.")
    return line


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"

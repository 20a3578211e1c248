"""Reading a JSON object that is too large to hold, a piece at a time."""

import json
import re
from collections.abc import Iterator
from typing import Any, TextIO

from beholder.core import limits

_SPACE = re.compile(r"\s*")
_CHUNK = 1_000_000


class JsonStream:
    """Raises ValueError where the text is not JSON, or where one piece is over the limit."""

    def __init__(self, file: TextIO) -> None:
        self._file, self._text, self._at = file, "", 0
        self._decode = json.JSONDecoder().raw_decode

    def members(self) -> Iterator[tuple[str, Iterator[Any]]]:
        """Gives each key with the pieces of its value, which must be read before the next key.

        An array's pieces are its items, an object's are (key, value), and other values are one.
        """
        for _ in self._between("{}"):
            yield self._key(), self._pieces()
        if self._peek():
            raise ValueError("text after the end")

    def _pieces(self) -> Iterator[Any]:
        if self._peek() == "[":
            yield from (self._value() for _ in self._between("[]"))
        elif self._peek() == "{":
            yield from ((self._key(), self._value()) for _ in self._between("{}"))
        else:
            yield self._value()

    def _between(self, brackets: str) -> Iterator[None]:
        """Stops before each item between the brackets."""
        self._skip(brackets[0])
        if self._peek() != brackets[1]:
            yield
            while self._peek() == ",":
                self._at += 1
                yield
        self._skip(brackets[1])

    def _key(self) -> str:
        key = str(self._value())
        self._skip(":")
        return key

    def _value(self) -> Any:
        self._peek()
        while True:
            try:
                value, self._at = self._decode(self._text, self._at)
                return value
            except json.JSONDecodeError:
                if len(self._text) - self._at > limits.EXPORT_ROW_BYTES or not self._read_more():
                    raise

    def _skip(self, character: str) -> None:
        if self._peek() != character:
            raise ValueError(f"no {character}")
        self._at += 1

    def _peek(self) -> str:
        """Gives the next character that is not a space, or nothing at the end."""
        while (found := self._text[self._at : self._at + 1]).isspace() or not found:
            if spaces := _SPACE.match(self._text, self._at):
                self._at = spaces.end()
            if self._at == len(self._text) and not self._read_more():
                return ""
        return found

    def _read_more(self) -> bool:
        more = self._file.read(_CHUNK)
        self._text, self._at = self._text[self._at :] + more, 0
        return bool(more)

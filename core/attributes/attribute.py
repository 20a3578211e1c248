"""What an attribute is."""

from collections.abc import Iterable
from dataclasses import dataclass
from enum import StrEnum
from typing import Any

from beholder.core import names


class Source(StrEnum):
    LLM = "llm"
    OFFLINE = "offline"
    USER = "user"


@dataclass(frozen=True)
class Attribute:
    text: str
    positive: bool
    weight: float = 1.0
    """From 0 to 1. A user's edit with weight 0 removes the phrase."""
    rationale: str = ""
    source: Source = Source.USER

    @classmethod
    def from_record(cls, record: dict[str, Any]) -> "Attribute":
        values: dict[str, Any] = record | {"source": Source(record["source"])}
        return cls(**values)


def overlay(*layers: Iterable[Attribute]) -> tuple[Attribute, ...]:
    """The attributes in force when each layer overrules the same phrases in those before it."""
    latest = {names.key(attribute.text): attribute for layer in layers for attribute in layer}
    return tuple(attribute for attribute in latest.values() if attribute.weight > 0)

"""What is derived from results and tags, for the view, the answers and the RDF graph alike."""

from collections.abc import Iterable
from dataclasses import astuple, dataclass

import numpy as np

from beholder.core import names
from beholder.core.errors import BeholderError
from beholder.core.tables.facts import class_name
from beholder.core.tables.reading import number, truth
from beholder.core.tables.tags import Verdicts

SMALL = 30
"""A group of fewer results is too small to judge."""
RATINGS = ("great", "good", "ok", "fair", "bad", "too small")
UNDER = (
    "http://www.w3.org/2000/01/rdf-schema#subClassOf",
    "http://www.w3.org/2004/02/skos/core#broader",
    COVERS := "urn:beholder:covers",
)
"""What puts a class under another. So a region is occluded when any tag that covers it holds."""


def label_key(label: str) -> object:
    """The same for Ann_Lee and ann lee, for yes and 1, and for 3 and 3.0."""
    meanings = (truth(label) if len(label) > 1 else None, number(label))
    return next((each for each in meanings if each is not None), names.key(class_name(label)))


def is_correct(label: str, prediction: str) -> bool:
    return label_key(label) == label_key(prediction)


def any_of(parts: Iterable[Verdicts]) -> Verdicts:
    """Membership of an upper class: yes if any tag under it holds, and no only if none can."""
    return np.asarray(np.max(list(parts), axis=0))


@dataclass(frozen=True)
class Thresholds:
    """The least accuracy for each rating. Below them all is bad."""

    great: float = 0.98
    good: float = 0.95
    ok: float = 0.9
    fair: float = 0.8

    def __post_init__(self) -> None:
        if not 1 >= self.great >= self.good >= self.ok >= self.fair >= 0:
            raise BeholderError("The thresholds must fall from great to fair, between 1 and 0.")

    def rating(self, correct: int, total: int) -> str:
        if total < SMALL:
            return RATINGS[-1]
        return RATINGS[sum(correct / total < least for least in astuple(self))]

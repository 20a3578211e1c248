"""A study's design, and its TOML form."""

import tomllib
from enum import StrEnum
from typing import Annotated, Any, Literal, Self

import tomli_w
from pydantic import (
    BaseModel,
    ConfigDict,
    Field,
    StringConstraints,
    ValidationError,
    model_validator,
)

from beholder.core import limits, names
from beholder.core.encoders.models import Model
from beholder.core.errors import BeholderError
from beholder.core.learning.stage import Stage

Name = Annotated[str, StringConstraints(min_length=1, max_length=limits.NAME_CHARACTERS)]
Phrase = Annotated[str, StringConstraints(min_length=1, max_length=limits.PHRASE_CHARACTERS)]
Passage = Annotated[str, StringConstraints(min_length=1, max_length=50_000)]

CONSENT = """\
You will look at images and say which of them fit a short description. There are no right answers: \
we want your own impression.

We record your answers and how long they take, under a pseudonym. You can stop at any time, and \
you can withdraw, which erases all of them."""
INSTRUCTIONS = """\
For each image, say whether it fits the description: ✓ if it does, ✕ if it does not, and ? if you \
cannot tell.

You can leave and come back with the same link, on any device."""


class Presentation(StrEnum):
    POOLED = "pooled"
    SEPARATE = "separate"


class _Part(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, str_strip_whitespace=True)


class Condition(_Part):
    name: Name
    stage: Stage
    model: Model | None = None
    """None uses all that the collection has and the stage can use."""
    attributes: bool = True
    profile: bool = True


class Question(_Part):
    text: Phrase
    kind: Literal["scale", "text"] = "scale"
    points: Annotated[int, Field(ge=2, le=11)] = 5


class Design(_Part):
    """Every other condition is compared with the first."""

    name: Name
    collection: Name
    concepts: Annotated[list[Phrase], Field(min_length=1, max_length=20)]
    k: Annotated[int, Field(ge=1, le=50)] = 10
    rounds: Annotated[int, Field(ge=1, le=20)] = 1
    sessions: Annotated[int, Field(ge=1, le=20)] = 3
    gap_hours: Annotated[float, Field(ge=0, le=10_000)] = 24
    dropout_hours: Annotated[float, Field(gt=0, le=10_000)] = 72
    presentation: Presentation = Presentation.POOLED
    fresh_parts: bool = True
    repeats: Annotated[int, Field(ge=0, le=10)] = 2
    attention_checks: Annotated[int, Field(ge=0, le=5)] = 0
    most_participants: Annotated[int, Field(ge=1, le=5_000)] = 200
    completion_code: Annotated[str, StringConstraints(max_length=100)] = ""
    consent: Passage = CONSENT
    instructions: Passage = INSTRUCTIONS
    conditions: Annotated[list[Condition], Field(min_length=2, max_length=14)]
    questions: Annotated[list[Question], Field(max_length=50)] = []
    autoencoders: dict[str, str] | None = None
    """By condition, the name of stage 6's autoencoder. A launch sets them."""

    @model_validator(mode="after")
    def _names_differ(self) -> Self:
        lists = {
            "concepts": self.concepts,
            "conditions": [each.name for each in self.conditions],
            "questions": [each.text for each in self.questions],
        }
        for kind, texts in lists.items():
            if len(set(map(names.key, texts))) < len(texts):
                raise ValueError(f"two {kind} have the same name")
        return self

    @property
    def tasks(self) -> int:
        """In a session. A task is one round of one concept."""
        return len(self.concepts) * self.rounds

    @property
    def parts(self) -> int:
        """How many the collection is cut into."""
        return self.sessions if self.fresh_parts else 1

    @property
    def images_needed(self) -> int:
        """The fewest images that leave 2k to choose from in each part's last round.

        A round can use up k images for each condition, as a marked image is not shown again.
        """
        earlier_rounds = self.rounds * self.sessions // self.parts - 1
        return self.parts * self.k * (earlier_rounds * len(self.conditions) + 2)

    def toml(self) -> str:
        return tomli_w.dumps(
            self.model_dump(mode="json", exclude_none=True), multiline_strings=True
        )


def checked(values: dict[str, Any]) -> Design:
    try:
        return Design.model_validate(values)
    except ValidationError as error:
        fault = error.errors()[0]
        where = " ".join(str(part + 1) if isinstance(part, int) else part for part in fault["loc"])
        said = f"The design is not valid: {where} {fault['msg']}."
        raise BeholderError(said, where.partition(" ")[0]) from None


def from_toml(text: str) -> Design:
    try:
        return checked(tomllib.loads(text))
    except tomllib.TOMLDecodeError as error:
        raise BeholderError(f"The design is not valid TOML: {error}.") from None


def template(collection: str) -> Design:
    """The baseline against stages 2-7, over three sessions."""
    moods = ("guilty", "sad", "tired", "confident")
    return Design(
        name="Does steering help?",
        collection=collection,
        concepts=[f"a person looking {mood}" for mood in moods],
        conditions=[Condition(name=stage.title, stage=stage) for stage in Stage],
        questions=[Question(text="It was easy to decide which images fit.")],
    )

"""What a mark can say."""

from enum import StrEnum


class Judgment(StrEnum):
    RELEVANT = "relevant"
    IRRELEVANT = "irrelevant"
    UNSURE = "unsure"


def decided(marks: dict[str, Judgment]) -> dict[str, bool]:
    """Whether each image is relevant, without those that the user is unsure of."""
    return {
        image: judgment is Judgment.RELEVANT
        for image, judgment in marks.items()
        if judgment is not Judgment.UNSURE
    }

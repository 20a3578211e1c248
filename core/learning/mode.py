"""What a batch is for."""

from enum import StrEnum


class Mode(StrEnum):
    FIND = "find"
    """The likeliest images."""
    TEACH = "teach"
    """Those that stage 7 would learn most from."""

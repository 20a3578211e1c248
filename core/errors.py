"""The one exception that front ends show."""


class BeholderError(Exception):
    """A problem that the user can act on. Its message is plain text, written for them."""

    def __init__(self, message: str, field: str | None = None) -> None:
        super().__init__(message)
        self.field = field
        """The input that it is about, where there are many."""

"""The one exception that front ends show."""


class BeholderError(Exception):
    """A problem that the user can act on. Its message is plain text, written for them."""

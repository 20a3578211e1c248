"""The collections that a newcomer can try."""

"""The subject matter, one subpackage a topic."""

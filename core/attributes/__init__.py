"""Phrases that pull towards or away from a concept, and where they come from."""

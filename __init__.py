"""Teach image search what you mean."""

"""Profiles: marking, and what the marks add up to."""

"""Beholder beside its baselines, through the command line and through Chromium."""

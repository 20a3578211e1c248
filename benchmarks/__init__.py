"""Measurements on labelled data sets. docs/results.md has the commands and the figures."""

"""Measures of a ranking, and comparisons between them."""

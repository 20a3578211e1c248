"""Stored vectors, and a collection's vectors ready to be searched."""

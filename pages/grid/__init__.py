"""The grid of images: its Python side, and the scripts that run in the browser."""

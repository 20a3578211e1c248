"""Finding, reading and shrinking image files."""

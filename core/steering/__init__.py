"""The ways to move a query vector."""

"""The record of what people did: SQLAlchemy models and queries."""

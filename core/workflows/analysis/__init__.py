"""The Analyzer's use cases."""

"""The parts of the Analyzer page."""

"""Running a study, from its design to its results."""

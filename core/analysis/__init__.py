"""Where a model, or a profile, fails."""

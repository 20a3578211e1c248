"""Stage 7: a probabilistic model of one user's marks, with the steered text as its prior."""

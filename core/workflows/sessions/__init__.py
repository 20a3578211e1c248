"""Sessions, their rounds, and how well those did."""

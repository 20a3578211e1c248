"""What is around every page: who is here, where they are, and the look."""

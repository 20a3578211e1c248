"""Taking marks and sessions from one home into another."""

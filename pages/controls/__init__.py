"""What pages pick, change and say things with."""

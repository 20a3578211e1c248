"""The seven stages, and what stage 7 learns from marks and can say about itself."""

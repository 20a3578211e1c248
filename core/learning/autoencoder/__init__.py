"""Stage 6's sparse autoencoder."""

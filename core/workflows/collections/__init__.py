"""Collections: their files, images, vectors and tags."""

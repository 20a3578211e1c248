"""From images and text to vectors."""

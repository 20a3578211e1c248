"""What data sets say about their images: tags and captions."""

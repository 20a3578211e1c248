"""Parts of the Search and Compare pages."""

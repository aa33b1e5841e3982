"""Records and texts to ids and back."""

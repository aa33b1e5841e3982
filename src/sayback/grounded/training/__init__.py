"""Training a grounded model: the reader first, then the generator."""

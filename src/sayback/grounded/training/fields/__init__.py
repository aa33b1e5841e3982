"""Labels for the reader of fields, by distant supervision, and examples for its generator."""

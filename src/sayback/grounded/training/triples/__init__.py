"""Labels for the reader of triples, by distant supervision, and examples for its generator."""

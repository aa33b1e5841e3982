"""How the triple reader and its generator get their lessons, from a few pairs and the loose data."""

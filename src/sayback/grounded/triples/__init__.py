"""The grounded model for triples: entities are found first, and then what a text says of each two of them."""

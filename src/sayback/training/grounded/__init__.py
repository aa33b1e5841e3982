"""The grounded method: a reader learns from pairs and loose texts, and a generator from its readings."""

"""Writing a text for each record: the one loop that writes, checks and repairs, and its writers."""

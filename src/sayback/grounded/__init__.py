"""The small learned model: a reader that finds facts in texts, and a generator that learns from its readings."""

"""Scores for texts and for records, and the rating study."""

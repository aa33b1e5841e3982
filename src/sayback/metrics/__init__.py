"""Scores for texts and for records."""

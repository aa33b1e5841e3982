"""Reading texts back into records."""

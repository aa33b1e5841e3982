"""Checking any text against any record, with the exact checks and the judge alone."""

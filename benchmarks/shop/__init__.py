"""A model-written export of an invented German outdoor shop, and a trial of sayback on it."""

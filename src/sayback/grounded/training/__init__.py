"""Training a grounded model: first the reader, then the generator.

A *pair* is a record with its text; other records and texts are *unpaired*. The reader learns by distant supervision,
from labels made by matching the records' values in the texts. It then parses every text, and the generator learns from
each text with that parse as its record, so it is not taught to omit facts. Training ends with a report on what the
model is fit for. `fields` and `triples` hold what is specific to each kind of record.
"""

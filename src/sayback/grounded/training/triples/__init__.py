"""Training on triples: distant supervision for the reader, and examples for the generator.

A text that mentions two entities is assumed to state a relation that the records have between them. A *lead* is the
words between a value's mention and the mention before it, such as "was born in". `run.py` has the steps in order.
"""

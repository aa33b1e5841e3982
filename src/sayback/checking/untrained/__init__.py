"""Checking any text against any record with no trained reader: only the exact checks and the judge.

- A *claim* is a sentence, or a clause of a long one, rewritten to stand alone as a hypothesis for the judge. Its
  *novel* words are the content words that the record lacks.
- A *passage* is a piece of the record in sentence form. The passages that share a claim's words are its premise.
- A *flag* is a yes/no field, a *null* is a field without a value, and an *element* is an object in an array.
- A *short* record is small enough for the judge to be asked about each of its facts.

`checker.py` runs the steps in order: `exact.py`, `flags.py`, `support.py` (hallucinations) and `coverage.py`
(omissions).
"""

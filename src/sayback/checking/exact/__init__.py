"""Exact values: the second witness, which compares a text's amounts, dates, times and codes with the record's.

It does not guess which fact is meant. It takes the judge's *link* for the value's words, and gives a *ruling*:

- `wrong`: the value is not the linked fact's, is no other fact's, and follows from none by simple arithmetic.
- `unsupported`: the same, where it stands for no fact of its own kind.
- `agrees`: it is the linked fact's.
- `follows`: it is that in another form, or follows from the linked facts and is unlikely to do so by chance.
- `doubted`: nothing explains the value, but the witness is not certain.

Any other value is left to the judge. `mentions.py` reads the text and `known.py` the record. `amounts.py` and
`moments.py` rule, by way of `matching.py`, `arithmetic.py` and `calendar.py`.
"""

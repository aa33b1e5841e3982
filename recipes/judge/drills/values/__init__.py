"""Drills on single values: opening hours, flags, amounts and dates.

The module of each topic writes facts into a record, proposes statements about them, and computes each statement's label
from the facts. `marks` words the statements as marked clauses, and `text` joins the clauses into sentences.
"""

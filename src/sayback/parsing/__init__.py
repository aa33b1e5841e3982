"""Filling a table's empty cells with the values that a parser finds in its texts.

text ─ parser ─ values ─ judge ─ the column's spelling ─ cells
"""

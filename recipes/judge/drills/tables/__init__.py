"""Drills on tables: lookups, comparisons, ranks, sums, counts and changes.

`drawing` draws a table, and `layout` writes it as a record. The `about_*` modules compute statements that hold of the
table, and near ones that do not. `text` words them as marked claims.
"""

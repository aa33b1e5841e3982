"""Writing a user's own file back with some cells changed, and everything else as it was.

A `changes.Change` gives one row's new text, new field values, and *notes* (cells for extra columns). `file.revise` is
the entry point: it takes a change for each row, and returns the bytes of the revised file.
"""

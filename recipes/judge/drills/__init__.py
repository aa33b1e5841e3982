"""Drills: generated examples whose labels are computed from the record, and so are exact.

Both generators word true and false statements from the same phrasings. A ledger counts how often each sort of
statement has been written as true and as false, and keeps the two level. So the wording never gives the label away.
"""

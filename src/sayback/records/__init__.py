"""Facts, records and their notations."""

from sayback.records.record import ACT, Fact, Record

__all__ = ["ACT", "Fact", "Record"]

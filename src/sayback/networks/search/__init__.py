"""Greedy search, beam search and sampling for any `Network`. They work on token ids only.

A *hypothesis* is a decoded sequence with its log-probability, and *bounds* are a length limit and banned tokens. A
decoding constraint, such as `SlotConstraints`, is a `Network` that wraps another and masks its logits, so it works with
every kind of search.
"""

"""Rule-based checkers of faithfulness, one for each corpus. They share nothing with any model.

A checker takes a record in JSON notation and a text, and imports nothing from sayback.
"""

"""Faithfulness checking: whether a text states its record and nothing else.

    record, text -> tree -> judge -> claims (words, class, fact, score) -> exact values -> verdict

A `Checker` gives each text a *verdict*: its *problems* (omissions, contradictions, unsupported claims and so on) and
its *evidence*, the span that states each fact. A text with no problem is *verified*. There are three *witnesses*:

- The *judge* (`judge/`) decides which words make a claim, which fact each rests on, and whether it holds.
- *Exact values* (`exact/`) compare amounts, dates, times and codes with the facts that the judge links them to.
- A trained model's *reader* finds the facts that a known wording states. What it cannot explain is a *doubt*.

A few *cues* (`cues.py`) mark what the judge is known to let by. `checker.py` combines them all.
"""

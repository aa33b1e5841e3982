"""Faithfulness checking: whether a text states its record and nothing else.

A `Checker` gives each text a *verdict*: its *problems* (omissions, contradictions, unsupported claims and so on) and
its *evidence*, the span that states each fact. A text with no problem is *verified*. There are three *witnesses*:

- The *exact checks* are rules that compare amounts, dates and names, and find hedges, negation and praise.
- The *judge* is a pretrained entailment (NLI) model, which compares sentences with the facts' plain statements.
- The *reader* is a small model, trained on the user's data, that finds the facts in a text. A problem that it finds is
  only a *doubt*, which the judge may clear.

A *mention* is a span that spells out one of the record's values. A *wording* is a delexicalised sentence with its
facts. *Strict* checking is for generated texts, where a false alarm costs only another attempt.

`witnesses.py` combines all three witnesses, `untrained/` needs no reader, and `cited.py` checks a sentence against
source sentences instead of a record.
"""

"""Training on attribute-value records: distant supervision for the reader, and examples for the generator.

A *mention* is a span that spells out a copied value; mentions label the tagger. An *anchor* is a span that reliably
indicates a worded fact; anchors label the window scorer. An anchor is either the value itself or a learned *sign*: a
unigram or bigram, negated or not, such as "mediocre" for rating[average]. A *hint* is a sign too weak to label a
fact: it only leaves its field unlabelled. `run.py` has the steps in order.
"""

"""The human evaluation of Qader, Portet and Labbé (2019). No PyTorch.

A *study* is one SQLite file of *items*: sampled records, each with a reference and every system's text. A *page* shows
one item to one *rater*, with its texts shuffled and no system named. A *rating* is a score from 1 to 5 for one text on
one of four questions. `design` draws the items, `study` stores the ratings, and `report` analyses them.
"""

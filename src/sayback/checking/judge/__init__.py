"""The judge: a network that reads a record and a text in one pass.

It gives each token of the text a class (`ok`, `opinion`, `unsupported` or `wrong`) and a *link* to the fact that it
rests on, and each fact the probability that the text states it. `recipes/judge/` trains it.
"""

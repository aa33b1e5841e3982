"""The grounded model: a small data-to-text system that checks each text by parsing it back.

The *reader* is a parser that finds the facts a text states, each on a span of that text. The *generator* is an
encoder-decoder trained on what the reader finds. It writes a *template*: a delexicalised text whose slots are then
filled from the record. A *wording* is one sentence of a template.

    name[Wren Hollow], length[8 km]   ->   "{name} is a walk of {length}."   ->   "Wren Hollow is a walk of 8 km."

The *judge* reads each wording once, with *stand-ins* for its values. A fact's *statement* is one plain sentence
that says it. A *plain* text consists of statements alone, and is the fallback when no generated text passes. The
*phrasebook* holds the wordings that passed every check in training, so that texts made of them need no more.

`fields` handles attribute-value records, `triples` handles subject-property-value ones, and `training` trains both.
"""

"""A pretrained encoder, fine-tuned as a BIO tagger of the field values that a text spells out.

`parse` uses it for the fields that the grounded reader parses badly. Its labels come from the pairs, by distant
supervision. A *token* is a word or punctuation mark, which gets one tag, and a *piece* is one of the encoder's
subwords. A long text is read in overlapping *windows*.

    A   36          GB          drive
    O   B-capacity  I-capacity  O
"""

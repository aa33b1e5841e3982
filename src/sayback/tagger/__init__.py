"""A pretrained encoder, fine-tuned to find the field values that a text spells out.

`parse` uses it for the fields that the grounded reader parses badly. Its labels come from the pairs, by distant
supervision. A *token* is a word or punctuation mark, and a *piece* is one of the encoder's subwords. A long text is
read in overlapping *windows*. The items of a list are found by BIO tags:

    A   36          GB          drive
    O   B-capacity  I-capacity  O

A field that takes one value is *ranked*: all the text's spans compete to be that value, with each other and with none.
A span's score is the mean of two, which make different mistakes: the encoder's, and that of a linear model of the
span's spelling and neighbours.
"""

"""Converting records and texts to token ids and back.

A *piece* is a subword token. `Tokenizer` learns byte-level BPE pieces, and `PretrainedTokenizer` reuses those of a
pretrained model. `SlotVocabulary` adds *slot tokens* for the grounded generator: one token for a field whose value is
copied, or for a fact that is put in words, with the same id in the record and in the text.
"""

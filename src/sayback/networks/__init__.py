"""Encoder-decoders: tensors in, tensors out, behind one interface."""

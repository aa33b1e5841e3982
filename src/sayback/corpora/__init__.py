"""Downloading public corpora and dividing them into the files of a data set. No PyTorch.

A *pair* is a record with its text. For semi-supervised training, a *split* keeps a few of the training pairs and turns
the rest into *unpaired* records and texts. `datasets.write_dataset` is the entry point. For a corpus of pairs, it
writes `pairs`, `records`, `texts`, `dev` and `test`, each as JSON Lines.
"""

"""Automatic metrics for texts and for parsed records, and a human rating study.

An *output* is a system's text, and a *reference* is a gold text. An *item* is one distinct record with all of its
references. `alignment` matches outputs to items, `texts` computes BLEU, ROUGE-L, METEOR and chrF, `slots` scores parsed
records, and `overlap` has the single-reference metrics of `longform` and `dialog`.
"""

"""Tokenisation for ROUGE-L and METEOR.

The E2E challenge's script uses Stanford's Penn Treebank tokenizer, lower-cases the tokens and drops punctuation. This
follows its main rules, and needs no Java.
"""

import re

_WORD = re.compile(
    r"""
    \w+?(?=n't\b) | n't\b | '(?:s|re|ve|ll|d|m)\b  # contractions come apart
    | \bcan(?=not\b)
    | \d*(?:[.,:]\d+)+                             # 3.5 and 1,200 do not,
    | (?<![^\W\d])-\d+                             # nor does a sign
    | \w+(?:[-/]\w+)*                              # or a compound
    | [^\w\s'"`“”‘.?!,:;…–—|-]
    """,
    re.VERBOSE,
)


def words(text: str) -> list[str]:
    """
    >>> words("It isn't kid-friendly; it's £5.50.")
    ['it', 'is', "n't", 'kid-friendly', 'it', "'s", '£', '5.50']
    """
    return _WORD.findall(text.lower().replace("’", "'"))

"""Anaphora in English: sentences that refer back to earlier ones, and so cannot be quoted or judged alone."""

import re
from collections.abc import Iterator, Sequence

_PERSONAL = r"(?P<personal>he|she|it|they)|(?P<possessive>his|her|its|their)"
_PRONOUN = re.compile(rf"(?i:\b(?:{_PERSONAL}))\b(?!-)")
_PHRASE = r"[^,;]{1,60}, |(?:in|on|at|by|from|since|after|before|during|when) (?:\w+ ){0,3}?"
_OPENING_PRONOUN = re.compile(rf"(?i)(?:{_PHRASE})??(?:{_PERSONAL})\b(?!-)")
_CONNECTIVE = re.compile(
    r"(?i)(?:this|that|these|those|such|both|the (?:two|pair|same|latter|former)|however|also|but|and|so|then|yet"
    r"|instead|otherwise|meanwhile|afterwards?|later|now|here)\b|(?:yes|no)[,.!]"
)
_LONGEST_CHAIN = 6  # sentences


def opens_with_pronoun(sentence: str) -> bool:
    """Whether the sentence starts with a pronoun, perhaps after a phrase such as "In 1990,"."""
    return bool(_OPENING_PRONOUN.match(sentence))


def refers_back(sentence: str) -> bool:
    """Whether the sentence starts with a pronoun, a demonstrative or a connective.

    >>> [refers_back(each) for each in ("In 1990, she left.", "This was new.", "Ames said that she left.")]
    [True, True, False]
    """
    return opens_with_pronoun(sentence) or bool(_CONNECTIVE.match(sentence))


def with_antecedent(sentence: str, name: str) -> str:
    """Replace the sentence's first pronoun with `name`.

    >>> with_antecedent("In 1990, her boat sank.", "Ames")
    "In 1990, Ames's boat sank."
    """
    return _PRONOUN.sub(lambda found: name if found["personal"] else f"{name}'s", sentence, count=1)


def contexts(sentences: Sequence[str]) -> Iterator[list[int]]:
    """For each sentence, the indices of the earlier sentences that it depends on, followed by its own index.

    >>> list(contexts(["Orlo is a boat.", "It is red.", "It has a cook.", "He is old.", "Pell is a town."]))
    [[0], [0, 1], [0, 1, 2], [0, 1, 2, 3], [4]]
    """
    chain: list[int] = []
    for at, sentence in enumerate(sentences):
        chain = [*chain, at][-_LONGEST_CHAIN:] if refers_back(sentence) else [at]
        yield chain

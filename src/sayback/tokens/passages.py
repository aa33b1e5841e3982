"""From a document as it was saved to its paragraphs and sentences, and from a text to the stems that it is about."""

import re
from collections.abc import Iterator
from functools import lru_cache

from sayback.tokens.markup import is_html, strip_markup
from sayback.tokens.words import keys_of, sentences, split_words

FUNCTION_WORDS = frozenset(
    """a about above after again against all also although am among an and another any are as at be because been before
    being below between both but by can could did do does doing down during each either even ever every few for from
    further had has have having he her here hers herself him himself his how however i if in into is it its itself just
    may me might more most much must my myself neither no nor not now of off on once only onto or other our ours out
    over own same shall she should since so some such than that the their theirs them themselves then there these they
    this those though through to too under until up upon us very was we were what when where whether which while who
    whom whose why will with within without would yet you your yours""".split()  # noqa: SIM905
)
_TITLES = frozenset("mr mrs ms dr prof st jr sr vs gen sen rev lt col mt".split())  # noqa: SIM905
# After a closing quotation mark, and where scraping has lost the space.
_UNSEEN_ENDS = re.compile(r"""(?<=[.!?]["”’)])\s*(?=[A-Z"“])|(?<=[a-z\d]{3}[.!?])(?=["“]?[A-Z][a-z ]|— )""")
_WRAPPED = 120  # characters; a document with no longer line may have been wrapped by its editor
_MARKDOWN = re.compile(r"(?m)^[ \t]*(?:#+|[-*•>])[ \t]+|\*\*|\[\d+\]|!?\[([^][\n]*)\]\([^()\s]*\)")


def paragraphs(text: str) -> Iterator[str]:
    """A line break ends one, unless the sentence plainly goes on, or the line ran to the margin.

    >>> list(paragraphs("# Menu\\nShe was born\\nin [Ulm](ulm.html).[3]\\n\\nShe left."))
    ['Menu', 'She was born in Ulm.', 'She left.']
    """
    if is_html(text):
        text = strip_markup(text).text.replace("\n", " ")
    lines = text.splitlines()
    margin = max(map(len, lines), default=0)
    held: list[str] = []
    ran_out = False
    for line in lines:
        words = _MARKDOWN.sub(lambda found: found[1] or "", line).split()
        is_item = line.lstrip().startswith(("#", "- ", "* ", "•"))
        if held and (is_item or not words or not (ran_out or words[0][0].islower() or held[-1].endswith(","))):
            yield " ".join(held)
            held = []
        held += words
        ran_out = 50 <= margin <= _WRAPPED and len(line) >= 0.75 * margin and not line.startswith("#")
    if held:
        yield " ".join(held)


def split_sentences(paragraph: str) -> Iterator[str]:
    """
    >>> list(split_sentences('Dr. Ames said "Go." He went.'))
    ['Dr. Ames said "Go."', 'He went.']
    """
    for part in _UNSEEN_ENDS.split(paragraph):
        words, start = split_words(part), 0
        for _, last in sentences(words):
            if last == len(words) or words[last - 2].key not in _TITLES:
                yield part[start : words[last - 1].end].strip()
                start = words[last - 1].end


def stems(text: str) -> list[str]:
    """Its content words, less their commonest endings.

    >>> stems("The theories he published")
    ['theori', 'publish']
    """
    return list(map(stem, content_words(text)))


def content_words(text: str) -> list[str]:
    return [key for key in keys_of(text) if key[0].isalnum() and key not in FUNCTION_WORDS and key != "n't"]


@lru_cache(maxsize=1 << 16)
def stem(key: str) -> str:
    return re.sub(r"(?<=...)y$", "i", re.sub(r"(?<=...)(?:ing|ed|es|e|(?<![su])s)$", "", key))

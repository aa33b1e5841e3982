"""Splitting English documents into paragraphs and sentences, and extracting their content words and stems."""

import re
from collections.abc import Iterator
from itertools import pairwise

from sayback.text.language import ENGLISH
from sayback.text.markup import is_html, strip_markup
from sayback.text.words import CAPITAL, DIGITS, LOWER, UPPER, Word, sentences, split_words

FUNCTION_WORDS = ENGLISH.function_words
# Abbreviations that a name may follow. Any word with no vowel, such as "Mrs" or "Ft", is taken for one too.
_TITLES = frozenset("prof gen sen rep rev col gov capt maj adm pres hon supt inc co corp dept univ ave".split())  # noqa: SIM905
_VOWELLESS = re.compile("[b-df-hj-np-tv-xz]{2,}")
_BEFORE_NUMBERS = frozenset("jan feb mar apr jun jul aug sep sept oct nov dec no vol fig pp ca".split())  # noqa: SIM905
# Sentence ends that `words.sentences` misses: after a closing quotation mark, and where scraping lost the space.
_UNSEEN_ENDS = re.compile(
    r"""(?<=[.!?]["”’)])\s*(?=[A-Z"“])|(?<=[a-z\d]{3}[.!?])(?=["“]?[A-Z][a-z ]|— )|(?<=[a-z]{3})(?=The |This )"""
)
_WRAPPED = 120  # characters; a document with no longer line may have been wrapped by its editor
_MARKDOWN = re.compile(
    r"^[ \t]*(?:#+|[-*•>]|\d\d?[.)])[ \t]+|^```.*|^[-=|: ]+$|`|\*\*(?! )|(?<! )\*\*|(?<!\b\w)\[\d+\]"
    r"|!?\[([^][\n]*)\]\([^()\s]*\)"
)
_HEADING = re.compile(r"(?m)^#{1,6} (.+)")
_ITEM = re.compile(r"\s*(?:[#•|]|[-*] |\d\d?[.)] )")
_MAY_GO_ON = re.compile(r"\s*(?:>|\d\d?[.)]) ")  # a list's or a quotation's marker, or the rest of a wrapped sentence
_END = re.compile(r"""[.!?]["”’)]?(?:\s|$)""")


def paragraphs(text: str) -> Iterator[str]:
    """Split a document into paragraphs, without its HTML or Markdown.

    A line break ends a paragraph, unless the sentence clearly continues or the line was wrapped at the margin. If
    almost no line has a full stop, each line is yielded separately.

    >>> list(paragraphs("# Menu\\nShe was born\\nin [Ulm](ulm.html).[3]\\n\\nShe left."))
    ['Menu', 'She was born in Ulm.', 'She left.']
    """
    if text.lstrip().startswith("<") and is_html(text):  # an HTML document, not prose that mentions tags
        text = strip_markup(text).text.replace("\n", " ")
    lines = text.splitlines()
    margin = max((len(line) for line in lines if "://" not in line), default=0)
    is_list = sum(bool(_END.search(line)) for line in lines) <= len(lines) // 50
    pending: list[str] = []  # the words of the current paragraph
    wrapped = False  # whether the previous line ran to the margin
    for before, line in pairwise(["", *lines]):
        is_cut = bool(pending) and pending[-1].isalpha() and (wrapped or pending[-1] in FUNCTION_WORDS)
        goes_on = is_cut and _MAY_GO_ON.match(line) and not (is_list or _MAY_GO_ON.match(before) or _ITEM.match(before))
        words = (line if goes_on else _MARKDOWN.sub(lambda found: found[1] or "", line)).split()
        is_item = is_list or _ITEM.match(line)
        continues = words and pending and (wrapped or words[0][0].islower() or pending[-1].endswith(","))
        if pending and not goes_on and (is_item or not continues):
            yield " ".join(pending)
            pending = []
        pending += words
        wrapped = 50 <= margin <= _WRAPPED and len(line) >= 0.75 * margin and not line.startswith("#")
    if pending:
        yield " ".join(pending)


def sections(text: str) -> list[tuple[str, str]]:
    """Split a document at its Markdown headings. Each part comes with its heading, which is empty for the first.

    >>> sections("Hello.\\n## Gold plan\\nIt costs $50.")
    [('', 'Hello.\\n'), ('Gold plan', '\\nIt costs $50.')]
    """
    first, *rest = _HEADING.split(text)
    headings = (" ".join(paragraphs(each)) for each in rest[::2])
    return [("", first), *zip(headings, rest[1::2], strict=True)]


def split_sentences(paragraph: str) -> Iterator[str]:
    """
    >>> list(split_sentences('Dr. Ames said "Go." He went.'))
    ['Dr. Ames said "Go."', 'He went.']
    """
    for part in _UNSEEN_ENDS.split(paragraph):
        words, start, has_capitals = split_words(part), 0, not part.islower()
        for _, last in sentences(words):
            if last == len(words) or not _is_abbreviation(words[last - 2], words[last], has_capitals):
                yield part[start : words[last - 1].end].strip()
                start = words[last - 1].end


def sentences_of(text: str) -> list[str]:
    return [sentence for paragraph in paragraphs(text) for sentence in split_sentences(paragraph)]


def is_finished(sentence: str) -> bool:
    """Whether the sentence ends with sentence-final punctuation."""
    return bool(re.search(r"""[.!?]["”’)]*$""", sentence))


def _is_abbreviation(before: Word, after: Word, has_capitals: bool) -> bool:
    """Whether the full stop between these words ends an abbreviation."""
    if before.key in _BEFORE_NUMBERS and after.shape == DIGITS:
        return True
    if before.key in _TITLES or before.key == "vs":
        return True
    if _VOWELLESS.fullmatch(before.key) and (before.shape == CAPITAL or not has_capitals):
        return True
    return has_capitals and after.shape == LOWER and len(before.key) <= 4


def stems(text: str) -> list[str]:
    """The stems of the text's content words.

    >>> stems("The theories he published")
    ['theori', 'publish']
    """
    return list(map(ENGLISH.stem, content_words(text)))


def content_words(text: str) -> list[str]:
    words = (word for word in split_words(text) if word.key[0].isalnum() and word.key != "n't")
    return [word.key for word in words if word.key not in FUNCTION_WORDS or (word.shape == UPPER and word.key[1:])]

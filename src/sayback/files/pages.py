"""Turning a PDF's lines back into running text: without headers, footers and page numbers, and unwrapped."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence

from sayback.text.paragraphs import are_rows
from sayback.text.sentences import is_finished

_FULL = 0.7  # a line is full if it is at least this share of its page's longest line
_EDGE = 2  # lines at the top and at the bottom of a page, which may be a header or a footer
_RECURRING = 1 / 3  # the share of the pages that must have such a line. Odd and even pages may differ
_PAGE_NUMBER = re.compile(r"(?i)(?:.*\bpage |\W*)(\d{1,5})(?:(?: of | ?/ ?)\d+)?\W*")
_WORD = re.compile(r"\w+")
_BROKEN = re.compile(r"(?<!\w)([^\W\d_]+)-$")


def unwrap(pages: Sequence[Sequence[str]]) -> Iterator[str]:
    """The pages' text, in which a full line with an unfinished sentence is joined to the next.

    A line that recurs at the edge of the pages is moved to the end, where it comes once. A page number is dropped.
    """
    keys = [{at: _key(page[at], number) for at in _edges(page)} for number, page in enumerate(pages, 1)]
    counts = Counter(key for own in keys for key in set(own.values()))
    recurring = {key: None for key, count in counts.items() if key == 0 or count >= max(2, _RECURRING * len(pages))}
    lines, are_full = list[str](), list[bool]()
    for page, own in zip(pages, keys, strict=True):
        body = [line for at, line in enumerate(page) if own.get(at) not in recurring]
        margin = max(map(len, body), default=0)
        lines += body
        are_full += [len(line) >= _FULL * margin for line in body]
    words = {word for line in lines for word in _WORD.findall(line.lower())}
    for line, following, is_full, is_row in zip(lines, [*lines[1:], ""], are_full, are_rows(lines), strict=False):
        if (broken := _BROKEN.search(line)) and following[:1].islower():
            is_one_word = broken[1].lower() + _WORD.findall(following)[0] in words  # elsewhere in the document
            yield line[:-1] if is_one_word else line
        else:
            yield line + (" " if is_full and not (is_row or is_finished(line)) else "\n")
    yield from (f"\n\n{key}" for key in recurring if isinstance(key, str))


def _edges(page: Sequence[str]) -> list[int]:
    return [at for at in range(len(page)) if not _EDGE <= at < len(page) - _EDGE]


def _key(line: str, page: int) -> str | int:
    """What a line has in common with its like on other pages: its words, or how far its number is from its page's."""
    return int(found[1]) - page if (found := _PAGE_NUMBER.fullmatch(line)) else line

"""A document's sentences, each with the headings and lead-ins without which it could be misread.

# Gold plan
Members must not:
- Bring a guest.        gives "Gold plan: Members must not: Bring a guest."
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

from sayback.text.anaphora import refers_back
from sayback.text.paragraphs import paragraphs, visible
from sayback.text.passages import sentences_of, stems
from sayback.text.sentences import is_finished, split_prose

_HEADING = re.compile(r"(?m)^```[^\n]*\n(?:(?!```)[^\n]*\n)*+```|^(#{1,6}) (.+)")  # a fenced block has no heading
_LONGEST_LEAD = 300  # characters. What is longer is prose, and not a heading or a lead-in


class Lead(NamedTuple):
    """A heading or a lead-in. It goes without saying before a text that has all of its `topic`, if it has one."""

    text: str
    topic: frozenset[str] | None = None
    is_title: bool = False  # of the whole document, which sets no part against another


class Block(NamedTuple):
    """A paragraph's sentences, and what they stand under, the outermost first."""

    sentences: list[str]
    leads: tuple[Lead, ...]
    is_row: bool = False  # of a table. Its one sentence has the cells with their headers, and must not be split
    is_item: bool = False  # of a list, or a row

    def lead_of(self, text: str) -> str:
        """The words to put before a text from this block, so that it can stand alone."""
        if not self.leads:
            return ""
        own = set(stems(text))
        due = (lead for lead in self.leads if lead.topic is None or not lead.topic <= own)
        is_vague = len(self.leads) == 1 and refers_back(text)
        return "".join(f"{lead.text} " for lead in due if is_vague or not lead.is_title)


def blocks(text: str) -> Iterator[Block]:
    """The document's paragraphs and table rows. A heading is one too if it is a sentence, or has nothing under it.

    >>> [each.lead_of(each.sentences[0]) for each in blocks("# Gold\\n## Fee\\nIt is $5.\\n# Tin\\nNever:\\n- Run.")]
    ['Gold: Fee: ', 'Tin: ', 'Tin: Never: ']
    """
    sections = list(_sections(visible(text)))
    levels = [level for level, _, _ in sections[1:]]
    has_title = bool(levels) and all(level > levels[0] for level in levels[1:])
    above: list[tuple[int, Lead]] = []
    for number, (level, heading, body) in enumerate(sections):
        above = [each for each in above if each[0] < level]
        is_empty = not body.strip() and all(following <= level for following in levels[number : number + 1])
        if heading.endswith(".") or (heading and is_empty):
            yield Block([heading], tuple(lead for _, lead in above))
        if 0 < len(heading) <= _LONGEST_LEAD:
            spelled = heading if is_finished(heading) else f"{heading.rstrip(':')}:"
            above.append((level, Lead(spelled, frozenset(stems(heading)), has_title and number == 1)))
        yield from _with_lead_ins(body, tuple(lead for _, lead in above))


def _sections(text: str) -> Iterator[tuple[int, str, str]]:
    """Each Markdown heading's level, its words and the text up to the next. The first has level 0 and no words."""
    level, heading, start = 0, "", 0
    for found in _HEADING.finditer(text):
        if found[1]:
            yield level, heading, text[start : found.start()]
            level, heading, start = len(found[1]), " ".join(sentences_of(found[2])), found.end()
    yield level, heading, text[start:]


def _with_lead_ins(body: str, headings: tuple[Lead, ...]) -> Iterator[Block]:
    """A sentence that ends with a colon leads the rows after it, and the list items that lie deeper."""
    lead_ins: list[tuple[int, Lead]] = []
    for text, depth, is_row in paragraphs(body):
        lead_ins = [each for each in lead_ins if each[0] < depth]
        if sentences := [text] if is_row else list(split_prose(text)):
            yield Block(sentences, (*headings, *(lead for _, lead in lead_ins)), is_row, depth > 0)
            if text.endswith(":") and len(sentences[-1]) <= _LONGEST_LEAD:
                lead_ins.append((depth, Lead(sentences[-1])))

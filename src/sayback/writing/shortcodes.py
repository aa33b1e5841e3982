"""Hiding a shop's shortcodes and template directives, and Markdown's images and tables, while a description is read.

    A ski. [note color="red"]Flat, with <b>no</b> bindings.[/note]      is read as      A ski. <mask 0>

Each is then put back exactly as it was written, with all that it encloses.
"""

import re

MASK = "\ufdd0[0-9]+\ufdd1"  # Unicode keeps these two out of texts
_EMBEDDED = re.compile(
    r"\{\{[^{}]{1,2000}+\}\}|\{%[^{}]{1,2000}%\}|!\[[^][\n]{0,500}+\]\([^()\s]{0,2000}+\)"
    r"|^\|.*\|[ \r]*(?:\n\|.*\|[ \r]*)+$"
    r"|\[(?P<closes>/)?(?P<code>[a-z][\w-]{0,50}+)(?: [^][=\n]{1,50}+=[^][\n]{0,2000}+| ?/)?\](?!\()",
    re.MULTILINE,
)


class Shortcodes:
    def __init__(self, text: str) -> None:
        text = re.sub(r"(?i)[\ufdd0\ufdd1]|&#0*+6497[67];?|&#x0*+fdd[01];?", "", text)
        spans, opened = list[tuple[int, int]](), dict[str, list[int]]()
        for found in _EMBEDDED.finditer(text):
            start, starts = found.start(), opened.setdefault(found["code"], [])
            if not found["closes"]:
                starts.append(start)
            elif starts:
                start = starts.pop()
            while spans and spans[-1][1] > start:
                start = min(start, spans.pop()[0])
            spans.append((start, found.end()))
        self._sources = [text[start:end] for start, end in spans]
        edges = [0, *(edge for span in spans for edge in span), len(text)]
        first, *between = (text[start:end] for start, end in zip(edges[::2], edges[1::2], strict=True))
        self.masked = first + "".join(f"\ufdd0{at}\ufdd1{words}" for at, words in enumerate(between))

    def restored(self, part: str) -> str:
        """A part of the `masked` text, as it was written."""
        return re.sub(MASK, lambda mask: self._sources[int(mask[0][1:-1])], part)

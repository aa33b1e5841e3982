"""A text with each of its problems marked and listed, for a terminal or as HTML.

Orlo is a [1: waterproof] bag.
  1. wrong: For waterproof, the text has 'waterproof', but the record has 'false'.
  -  missing: The text does not state weight '1.2 kg'.
"""

import re
from collections.abc import Iterator, Sequence
from html import escape
from itertools import count

from sayback.checking.problems import Problem


def marked(text: str, problems: Sequence[Problem]) -> str:
    numbers = _numbers(problems)
    line = "".join(f"[{label}: {words}]" if label else words for words, label in _pieces(text, numbers))
    notes = (f"  {f'{numbers[each]}.' if each in numbers else '- '} {each.kind}: {each.message}" for each in problems)
    return "\n".join([_printable_lines(line), *map(printable, notes)])


def marked_html(heading: str, text: str, problems: Sequence[Problem]) -> str:
    numbers = _numbers(problems)
    line = "".join(
        f"<mark>{_as_html(words)}</mark><sup>{label}</sup>" if label else _as_html(words)
        for words, label in _pieces(text, numbers)
    )
    notes = "".join(
        f"<li><sup>{numbers.get(each, '')}</sup> <b>{each.kind}</b>: {_as_html(each.message or '')}</li>"
        for each in problems
    )
    body = f'<p dir="auto" style="white-space: pre-wrap">{line}</p>' + (notes and f"<ul>{notes}</ul>")
    # Without these classes, a notebook sets the words between two dollar signs as a formula.
    return f'<div class="tex2jax_ignore mathjax_ignore"><b>{_as_html(heading)}</b>{body}</div>'


def _as_html(text: str) -> str:
    return escape(_printable_lines(text))


def _printable_lines(text: str) -> str:
    return "\n".join(map(printable, re.split(r"\r?\n", text)))


def printable(text: str) -> str:
    """Escape the control characters in a user's text, so that the terminal does not act on them."""
    return re.sub(r"[\x00-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]", lambda control: ascii(control[0])[1:-1], text)


def _numbers(problems: Sequence[Problem]) -> dict[Problem, int]:
    """A number for each problem that has a span."""
    spanned = (each for each in dict.fromkeys(problems) if (each.start or 0) < (each.end or 0))
    return dict(zip(spanned, count(1), strict=False))


def _pieces(text: str, numbers: dict[Problem, int]) -> Iterator[tuple[str, str]]:
    """The text in pieces, each with the numbers of its problems. Spans that overlap are one piece."""
    done, spans = 0, sorted((each.start or 0, each.end or 0, number) for each, number in numbers.items())
    while spans:
        start, end, number = spans.pop(0)
        labels = [number]
        while spans and spans[0][0] < end:
            _, later_end, number = spans.pop(0)
            end = max(end, later_end)
            labels.append(number)
        yield text[done:start], ""
        yield text[start:end], ",".join(map(str, labels))
        done = end
    yield text[done:], ""

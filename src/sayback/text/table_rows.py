"""Tables in documents. Each format's table is first written as Markdown's, whose rows are then read as sentences.

| Ticket | Single | Return |
|---|---|---|
| Car | £19 | £34 |        gives "Ticket: Car; Single: £19; Return: £34."
"""

import re
from collections.abc import Iterator, Sequence
from itertools import zip_longest

from sayback.text.sentences import chunks, is_finished

_RULE = re.compile(r" {0,3}\|?(?: *+:?-++:? *+\|)*+(?: *+:?-++:?)? *")  # the line under the header
_BAR = re.compile(r"(?<!\\)\|")
_LONGEST_ROW = 400  # characters; a longer row becomes several sentences, which each start with its first cell


def markdown_table(rows: Sequence[Sequence[str]], header_rows: int | None = None) -> str:
    """Write a table in Markdown. A merged cell must be given in each place that it covers, unless it is a whole row.

    `header_rows` is guessed if it is None. A row of one cell introduces the rows below it.
    """
    rows = [[" ".join(cell.split()) for cell in row] for row in rows]
    is_wide = any(len(row) > 1 for row in rows)

    def spans(row: Sequence[str]) -> bool:
        return is_wide and len(row) == 1

    plain = [row for row in rows if not spans(row)]
    count = _has_header(plain) if header_rows is None else sum(not spans(row) for row in rows[:header_rows])
    header = [" ".join(dict.fromkeys(column)) for column in zip_longest(*plain[:count], fillvalue="")]
    top = f"\n{_line(header)}|{'---|' * max(1, len(header))}\n"
    lines = ["\n", top]
    for row in rows:
        if spans(row):
            lines.append(f"\n{row[0] if is_finished(row[0]) else row[0].rstrip(':') + ':'}\n{top}")
        elif (count := count - 1) < 0:
            lines.append(_line(row))
    return "".join([*lines, "\n"])


def _has_header(rows: Sequence[Sequence[str]]) -> bool:
    """Whether the first row names the columns. Two columns may be names and values, so they need figures below."""
    figures = [[any(map(str.isdigit, cell)) for cell in row[1:]] for row in rows]
    if len(rows) < 2 or len(rows[0]) < 3:
        return len(rows) > 1 and not any(figures[0]) and all(map(any, figures[1:]))
    return not rows[0][0] or not any(figures[0]) or all(re.fullmatch(r"(?:19|20)\d\d", cell) for cell in rows[0][1:])


def _line(cells: Sequence[str]) -> str:
    return "| " + " | ".join(cell.replace("|", r"\|") for cell in cells) + " |\n"


def table_lines(lines: Sequence[str]) -> Iterator[tuple[int, list[str], list[str]]]:
    """The index, header and cells of each line of a Markdown table. The header's own two lines have no cells."""
    header = None
    for at, line in enumerate(lines):
        if "|" not in line:
            header = None
        elif header is not None:
            yield at, header, _cells(line)
        elif at and "|" in lines[at - 1] and "-" in line and _RULE.fullmatch(line):
            header = _cells(lines[at - 1])
            yield from ((at - 1, header, []), (at, header, []))


def _cells(line: str) -> list[str]:
    inner = re.sub(r"^\||(?<!\\)\|$", "", line.strip())
    return [cell.replace(r"\|", "|").strip() for cell in _BAR.split(inner)]


def row_sentences(header: Sequence[str], cells: Sequence[str]) -> list[str]:
    """A row with its headers. With no header, the first of two cells names the second.

    >>> row_sentences(["", "Single", "Return"], ["Car", "", "£34"]), row_sentences([], ["Weight", "3 kg"])
    (['Car; Return: £34.'], ['Weight: 3 kg.'])
    """
    if not any(header) and len(cells) == 2 and all(cells) and len(cells[0]) <= _LONGEST_ROW:
        header, cells = cells[:1], cells[1:]
    parts = [
        f"{name.rstrip(':')}: {cell[start:end].strip()}" if name else cell[start:end].strip()
        for name, cell in zip_longest(header, cells, fillvalue="")
        if cell
        for start, end in (chunks(cell, _LONGEST_ROW) if len(cell) > _LONGEST_ROW else [(0, len(cell))])
    ]
    groups = [parts[:1]] if parts else []
    for part in parts[1:]:
        if len(groups[-1]) > 1 and sum(map(len, groups[-1])) + len(part) > _LONGEST_ROW:
            groups.append(parts[:1])
        groups[-1].append(part)
    return [text if is_finished(text) else f"{text}." for text in map("; ".join, groups)]

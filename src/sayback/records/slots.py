"""Slot notation: `name[Zizzi], area[riverside]`, or with an act, `inform(name[Portal])`.

Balanced brackets in a value need no escaping. A backslash escapes a bracket or another
backslash and, in a field or an act, also a separator or a parenthesis.
"""

import re

from sayback.errors import SaybackError, excerpt
from sayback.records.record import ACT, Fact, Record

_ACT = re.compile(r"((?:\\.|[^\\\[\](),])++)\((.*)\)", re.DOTALL)
_FIELD = re.compile(r"((?:\\.|[^\\\[\],])++)\[", re.DOTALL)
_BRACKET = re.compile(r"\\.|[\[\]]", re.DOTALL)
_SEPARATOR = re.compile(r"\s*+[,;|]?\s*+")
_SPECIAL_IN_NAME = r"[\\\[\](),;|]"
_SPECIAL_IN_VALUE = r"[\\\[\]]"
_REMEDY = "Write slots as field[value], field[value], with a backslash before a lone bracket in a value."


def parse_slots(notation: str) -> Record:
    """Read slot notation.

    >>> parse_slots("ask(title[Echo [beta], II], maker[])").by_field()
    {'@act': ['ask'], 'title': ['Echo [beta], II'], 'maker': ['']}
    """
    facts = []
    body = notation.strip()
    if act := _ACT.fullmatch(body):
        facts.append(Fact(ACT, _unescape(act[1].strip(), _SPECIAL_IN_NAME)))
        body = act[2].strip()
    position = 0
    while position < len(body):
        field = _FIELD.match(body, position)
        if not field or not field[1].strip():
            raise SaybackError(f"expected field[value] at {excerpt(body[position:])}", _REMEDY)
        end = _closing_bracket(body, field.end())
        name = _unescape(field[1].strip(), _SPECIAL_IN_NAME)
        facts.append(Fact(name, _unescape(body[field.end() : end], _SPECIAL_IN_VALUE)))
        separator = _SEPARATOR.match(body, end + 1)
        position = separator.end() if separator else end + 1
    return Record(tuple(facts))


def format_slots(record: Record) -> str:
    """Write a record in slot notation. Triples are refused."""
    if record.has_subjects:
        raise SaybackError("slot notation cannot hold triples", "Use JSON.")
    facts = record.facts
    act = facts[0].value if facts and facts[0].field == ACT else ""
    wrapped = bool(act) and act == act.strip()
    body = ", ".join(
        f"{_escape(fact.field, _SPECIAL_IN_NAME)}[{_escape(fact.value, _SPECIAL_IN_VALUE)}]" for fact in facts[wrapped:]
    )
    return f"{_escape(act, _SPECIAL_IN_NAME)}({body})" if wrapped else body


def _closing_bracket(body: str, start: int) -> int:
    depth = 1
    for mark in _BRACKET.finditer(body, start):
        depth += {"[": 1, "]": -1}.get(mark[0], 0)
        if depth == 0:
            return mark.start()
    raise SaybackError(f"the bracket before {excerpt(body[start:])} is never closed", _REMEDY)


def _escape(text: str, special: str) -> str:
    return re.sub(special, r"\\\g<0>", text)


def _unescape(text: str, special: str) -> str:
    return re.sub(rf"\\({special})", r"\1", text) if "\\" in text else text

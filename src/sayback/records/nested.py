"""Any JSON as a record. Each leaf value is a fact, whose field is named after the keys on its path.

{"hours": {"Monday": "9-17"}}                            hours Monday: 9-17       /hours/Monday
{"specs": [{"name": "Weight", "value": "2 kg"}]}         Weight: 2 kg             /specs/0/value
{"price": {"amount": 10, "currency": "USD"}}             price: 10 USD            /price/amount
{"variants": [{"size": "S", "price": 10}]}               size: S, price: 10       /variants/0/size, /variants/0/price
"""

import re
from collections import Counter
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from sayback import limits
from sayback.errors import SaybackError
from sayback.records.chat_log import log_in
from sayback.records.history import MESSAGES, Messages, sources, with_only_sources
from sayback.records.objects import is_blank, parse_json, scalar
from sayback.records.record import Fact, Record
from sayback.records.typed import members_of, plain_data

UNIT_KEY = re.compile(r"(?i)(?:.*[ _])?(?:units?|uom|currency)(?:[ _]?code)?")
_SUBJECTS = ("subject", "subj", "s", "head")  # what the first part of a triple is called
_ROOT = "value"  # the field name of a leaf that has no key


class _Leaf(NamedTuple):
    keys: tuple[str, ...]
    value: str
    path: str


def parse_any(value: object) -> Record:
    """Like `parse_json`, but also accepts nested JSON, and keeps the null fields in `Record.unknown`."""
    if isinstance(value, Record):
        return value
    if _is_notation(value) and isinstance(value, list | tuple):
        return parse_json(value)
    value = plain_data(value)
    if log := log_in(value):
        return parse_history(log.messages, log.others)
    if isinstance(value, Mapping) and "" not in value and not any(map(_is_nested, value.values())):
        nulls = tuple(Fact(key.strip(), "") for key, cell in value.items() if is_blank(cell))
        return Record(parse_json(value).facts, nulls, cells=value)
    if _is_notation(value):
        return parse_json(value)
    tree = as_json(with_only_sources(value) if isinstance(value, Mapping | list) else [value])
    return _of_leaves(list(_leaves(tree, "", ())), tree)


def parse_to_write(value: object) -> Record:
    """Like `parse_json`, but also accepts nested JSON. There is nothing to write about a flat record's nulls."""
    record = parse_any(value)
    return Record(record.facts) if record.nested is None else record


def parse_history(messages: Messages, others: Mapping[str, Any]) -> Record:
    """The facts are the `others`, and what the sources say. Those are named after their tool or their speaker."""
    tree = as_json(with_only_sources({**others, MESSAGES: sources(messages)}))
    leaves = list(_leaves({key: member for key, member in tree.items() if key != MESSAGES}, "", ()))
    for number, message in enumerate(tree[MESSAGES]):
        leaves += _leaves(message["content"], f"/{MESSAGES}/{number}/content", (message.get("name", message["role"]),))
    return _of_leaves(leaves, tree)


def _of_leaves(leaves: list[_Leaf], tree: Any) -> Record:
    facts = _named(leaves)
    return Record(tuple(fact for fact in facts if fact.value), tuple(fact for fact in facts if not fact.value), tree)


def _is_notation(value: object) -> bool:
    """Whether the value is meant as slot notation or as triples, so that a mistake in it should raise an error."""
    if not isinstance(value, list | tuple):
        return not isinstance(value, Mapping | int | float)
    rows = [each for each in value if isinstance(each, list | tuple) and not (_is_nested(each) or _is_object(each))]
    has_triple = any(len(row) == 3 and isinstance(row[0], str) and isinstance(row[1], str) for row in rows)
    return not value or (has_triple and len(rows) == len(value))


def _is_object(row: object) -> bool:
    """Whether the row is a named tuple, as from a database, whose names are not those of a triple."""
    return str(next(iter(members_of(row) or ()), "subject")).casefold() not in _SUBJECTS


def _named(leaves: list[_Leaf]) -> list[Fact]:
    """Name each leaf's field by its last two keys, or by all its keys where the last two are ambiguous."""
    ways = Counter(keys[-2:] for keys in {leaf.keys for leaf in leaves})
    return [
        Fact(" ".join(keys if ways[keys[-2:]] > 1 else keys[-2:]).strip() or _ROOT, value, path=path)
        for keys, value, path in leaves
    ]


def element_of(path: str | None) -> str | None:
    """The path of the innermost array element that contains `path`, or None. Such an element is a subject of its own.

    >>> element_of("/variants/0/price/net"), element_of("/tags/0")
    ('/variants/0', None)
    """
    steps = (path or "").split("/")
    last = max((at for at, step in enumerate(steps[:-1]) if step.isdecimal()), default=0)
    return "/".join(steps[: last + 1]) if last else None


def _is_nested(value: object) -> bool:
    is_list = isinstance(value, list | tuple)
    return isinstance(value, Mapping) or (is_list and any(isinstance(each, Mapping | list | tuple) for each in value))  # type: ignore[attr-defined]


def as_json(value: object, depth: int = 0) -> Any:
    """The value as JSON data, in which every leaf is a string, a boolean or None."""
    if depth > limits.NESTING:
        raise SaybackError(f"the record is nested more than {limits.NESTING} deep", "Flatten it.")
    if isinstance(value, Mapping):
        return {str(key): as_json(part, depth + 1) for key, part in value.items()}
    if isinstance(value, list | tuple):
        return [as_json(part, depth + 1) for part in value]
    return value if isinstance(value, bool | str) else None if is_blank(value) else scalar(value, _ROOT)


def _leaves(value: Any, path: str, keys: tuple[str, ...]) -> Iterator[_Leaf]:
    if isinstance(value, list):
        for number, part in enumerate(value):
            yield from _leaves(part, f"{path}/{number}", keys)
    elif not isinstance(value, dict):
        yield _Leaf(keys, "" if is_blank(value) else scalar(value, _ROOT), path)
    elif measured := _measured(value):
        amount, unit = measured
        yield _Leaf(keys or (amount,), f"{value[amount]} {value[unit].strip()}", f"{path}/{pointer_step(amount)}")
    else:
        heading = _heading(value) if path.rpartition("/")[2].isdecimal() else None
        for key, part in value.items():
            inner = f"{path}/{pointer_step(key)}"
            if heading is None:
                yield from _leaves(part, inner, (*keys, key))
            elif key != heading:  # the heading's value replaces both the array's key and this member's key
                own = value[heading].strip()
                outer = keys if keys[-1:] != _last_key(path) else keys[:-1]
                yield from _leaves(part, inner, (*outer, own) if own else outer)


def pointer_step(key: str) -> str:
    """A key as a step of a JSON Pointer."""
    return key.replace("~", "~0").replace("/", "~1")


def _measured(element: dict[str, Any]) -> tuple[str, str] | None:
    """The keys of an amount and of its unit, if the object has only those two members."""
    if len(element) != 2:
        return None
    amount, unit = sorted(element, key=lambda key: bool(UNIT_KEY.fullmatch(key)))
    is_whole = all(isinstance(element[key], str) and element[key].strip() for key in (amount, unit))
    return (amount, unit) if is_whole and UNIT_KEY.fullmatch(unit) and element[amount][-1].isdigit() else None


def _last_key(path: str) -> tuple[str, ...]:
    return tuple(step.replace("~1", "/").replace("~0", "~") for step in path.split("/")[-2:-1])


def _heading(element: dict[str, Any]) -> str | None:
    """The key whose value names the element's only other member: {"name": "Weight", "value": "2 kg"}."""
    if len(element) != 2:
        return None
    (first, one), (second, other) = sorted(element.items(), key=lambda item: item[0].casefold() in ("value", "values"))
    holds_pairs = isinstance(other, list) and other and all(isinstance(each, dict) and _heading(each) for each in other)
    return first if isinstance(one, str) and (second.casefold() in ("value", "values") or holds_pairs) else None

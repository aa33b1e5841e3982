"""Ruling on each value in a text."""

import re

from sayback.checking.exact.accents import rule_on_accents
from sayback.checking.exact.amounts import rule_on_amount
from sayback.checking.exact.known import KnownValues, squeezed
from sayback.checking.exact.linked import LinkedValue, Links
from sayback.checking.exact.mentions import Amount, Code, DateMention, find_mentions
from sayback.checking.exact.moments import rule_on_date, rule_on_time
from sayback.checking.exact.operands import Operands
from sayback.checking.ruling import Ruling
from sayback.checking.tree import RecordTree
from sayback.text.language import Language
from sayback.text.times import Time

_LOCAL_DIGITS = 9  # of a telephone number, without the prefixes that a text may add or leave out


def rule_on_values(tree: RecordTree, text: str, language: Language, links: Links) -> list[Ruling]:
    rulings = list[Ruling | None](rule_on_accents(tree, text, links))
    if not (mentions := find_mentions(text, language)):
        return list(filter(None, rulings))
    operands = Operands(KnownValues(tree, language))
    for mention in mentions:
        value = LinkedValue(text, mention.start, mention.end, operands, links)
        match mention:
            case Code():
                rulings.append(_rule_on_code(value))
            case DateMention():
                rulings.append(rule_on_date(mention, value))
            case Time():
                rulings.append(rule_on_time(mention, value))
            case Amount():
                rulings += rule_on_amount(mention, value)
    return [ruling for ruling in dict.fromkeys(rulings) if ruling]


def _rule_on_code(code: LinkedValue) -> Ruling | None:
    spelling, leaves = squeezed(code.spelling), code.values.tree.leaves
    is_grouped = spelling.isdigit() and not code.spelling.isdigit()
    sought = (spelling[-_LOCAL_DIGITS:] if is_grouped else spelling).lstrip("0")
    if is_grouped and code.meant and sought in squeezed(str(leaves[code.meant].value)):
        return code.agreement(code.meant, "follows")
    if sought in code.values.spelling:
        return None
    return code.unexplained(lambda path: _shape(squeezed(str(leaves[path].value))) == _shape(spelling))


def _shape(spelling: str) -> str:
    return re.sub("[0-9]", "0", re.sub("[^0-9]", "a", spelling))

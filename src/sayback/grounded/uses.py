"""Delexicalising a finished text, so that a person can read its wordings.

Wren Hollow is a gentle walk of 8 km.   ->   {name} is a gentle walk of {length}.
"""

import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import lru_cache
from typing import Any, NamedTuple

from sayback.checking.verdict import Evidence
from sayback.grounded.stand_ins import NAMES, stand_in
from sayback.records import ACT, Fact
from sayback.records.relations import spoken
from sayback.records.statements import Statements
from sayback.records.templates import splice
from sayback.text import english
from sayback.text.sentences import sentence_gaps
from sayback.text.words import SENTENCE_ENDS, SLOT

NAMED_SLOT = re.compile(r"\{([^{}]*)\}")

_AFTER_SLOT = re.compile(r"(?<=\})(?: [a-z]+){1,2}")


class Use(NamedTuple):
    """One sentence of a text, together with its delexicalised wording."""

    wording: str
    sentence: str
    values: dict[str, str]  # by the names of their slots
    facts: tuple[Fact, ...]  # the text's subject and dialogue act, then the facts that the sentence states

    @property
    def key(self) -> str:
        return key_of(self.wording)

    def reworded(self, wording: str, statements: Statements) -> "Use":
        """Fill another wording, which has the same slots, with this sentence's values."""
        parts = NAMED_SLOT.split(wording)
        values = [self.values.get(name, f"{{{name}}}") for name in parts[1::2]]
        if not parts[0] and values[0].islower() and parts[1] != statements.learned.subject:
            values[0] = values[0][0].upper() + values[0][1:]
        return self._replace(wording=wording, sentence=splice(parts[::2], values, statements.style))

    def on_stand_ins(self, statements: Statements, *, closed: bool = False) -> "Use":
        """Replace names and amounts with stand-ins, so that most uses of a wording share one verdict.

        A `closed` value is kept by default, since a user's words may be true of just one: "a {difficulty}, slow walk".
        """
        others: dict[str, str] = {}
        for fact in self.facts:
            is_one_slot = fact.field in self.values and f"{fact.field} 2" not in self.values
            if fact.field == statements.learned.subject:
                others[fact.field] = NAMES[0]
            elif is_one_slot and (closed or statements.field(fact.field).is_copied):
                others.setdefault(fact.field, stand_in(fact, statements) or fact.value)
        facts = dict.fromkeys(Fact(fact.field, others.get(fact.field, fact.value)) for fact in self.facts)
        values = {name: others.get(name, value) for name, value in self.values.items()}
        return self._replace(values=values, facts=tuple(facts)).reworded(self.wording, statements)

    def to_json(self) -> list[Any]:
        return [self.wording, self.sentence, self.values, [[f.field, f.value, f.subject] for f in self.facts]]

    @classmethod
    def from_json(cls, stored: Sequence[Any]) -> "Use":
        wording, sentence, values, facts = stored
        return cls(wording, sentence, dict(values), tuple(Fact(*fact) for fact in facts))


class _Slot(NamedTuple):
    start: int
    end: int
    name: str
    value: str


@lru_cache(maxsize=1 << 14)
def key_of(wording: str) -> str:
    """Normalise a wording: its letter case, and the articles and noun number that vary with the values in its slots.

    >>> key_of("It is an {colour} bag with {count} pockets.")
    'it is a {colour} bag with {count} pocket.'
    """
    text = re.sub(r"\ban \{", "a {", wording.casefold())
    return _AFTER_SLOT.sub(lambda words: " ".join(map(english.singular, words[0].split(" "))), text)


def uses_in(text: str, evidence: Sequence[Evidence], statements: Statements) -> list[Use]:
    """Delexicalise each sentence of a text. `evidence` comes from the text's verdict."""
    evidence = [_as_spelled(each, text) if each.subject else each for each in evidence]
    slots, uses = _find_slots(text, evidence, statements), []
    context = [each.fact for each in evidence if each.field in (statements.learned.subject, ACT)]
    for start, end in _sentence_spans(text, slots):
        stated = [each.fact for each in evidence if start <= each.start < end]
        roles = {fact.value: fact.field for fact in stated if fact.subject}  # of entities, in this sentence
        own = [s._replace(name=roles.get(s.value, s.name)) for s in slots if start <= s.start < end]
        wording, values, at = "", dict[str, str](), start
        for slot in _joined_lists(own, text, statements):
            name, number = slot.name, 1
            while values.setdefault(name, slot.value) != slot.value:
                number += 1
                name = f"{slot.name} {number}"
            wording, at = f"{wording}{text[at : slot.start]}{{{name}}}", slot.end
        facts = dict.fromkeys([*context, *stated])
        uses.append(Use(wording + (text[at:end] or "."), text[start:end], values, tuple(facts)))
    return uses


def _as_spelled(triple: Evidence, text: str) -> Evidence:
    subject, value = (entity if entity in text else spoken(entity) for entity in (triple.subject or "", triple.value))
    return replace(triple, subject=subject, value=value)


def _find_slots(text: str, evidence: Sequence[Evidence], statements: Statements) -> list[_Slot]:
    """The spans to delexicalise: every occurrence of a name, and of any other value the one nearest its evidence."""
    names = {entity: "subject" for each in evidence if each.subject for entity in (each.subject, each.value)}
    names |= {each.value: each.field for each in evidence if each.field == statements.learned.subject}
    options: list[tuple[int, _Slot, Evidence | None]] = [
        (0, _Slot(*found.span(), field, name), None)
        for name, field in names.items()
        for found in _occurrences(name, text, re.NOFLAG)
    ]
    gaps = [end for _, end in sentence_gaps(text)]
    for each in evidence:
        is_worded = each.field == ACT or statements.field(each.field).kind == "flag"
        if is_worded or not each.value or each.subject or each.field == statements.learned.subject:
            continue
        for found in _occurrences(each.value, text, re.IGNORECASE):
            start, end = min(found.end(), each.end), max(found.start(), each.start)
            if bisect_right(gaps, start) >= bisect_right(gaps, end):  # no sentence ends between them
                options.append((max(0, end - start), _Slot(*found.span(), each.field, each.value), each))
    slots, placed = list[_Slot](), set[Evidence | None]()
    for _, slot, source in sorted(options, key=lambda option: (option[0], -len(option[1].value))):
        if not (source and source in placed) and all(s.end <= slot.start or slot.end <= s.start for s in slots):
            slots.append(slot)
            placed.add(source)
    return sorted(slots)


def _occurrences(value: str, text: str, flags: re.RegexFlag) -> Iterator[re.Match[str]]:
    """Find a value in the text. A number may have a unit attached, and a spelled-out unit may be in the plural."""
    ending = r"(?![.,]?\d)" if value[-1].isdigit() else r"(?:e?s)?(?!\w)" if value[0].isdigit() else r"(?!\w)"
    return re.finditer(rf"(?<!\w){re.escape(value)}{ending}", text, flags)


def _sentence_spans(text: str, slots: Sequence[_Slot]) -> Iterator[tuple[int, int]]:
    """Split the text into sentences, never inside a value. A value such as "Yippee!" may still end a sentence."""
    masked, start = text, 0
    for slot in slots:
        ends_sentence = text[slot.end - 1] in SENTENCE_ENDS and text[slot.end :].lstrip()[:1].isupper()
        end = slot.end - ends_sentence
        masked = masked[: slot.start] + SLOT * (end - slot.start) + masked[end:]
    for end, following in sentence_gaps(masked):
        yield start, end
        start = following
    if text[start:]:
        yield start, len(text)


def _joined_lists(slots: Sequence[_Slot], text: str, statements: Statements) -> list[_Slot]:
    """Merge the items of each list into one slot."""
    joined: list[_Slot] = []
    for slot in slots:
        if joined and (last := joined[-1]).name == slot.name:
            between = text[last.end : slot.start]
            if between.strip(" ,;/&") in ("", statements.language.conjunction):
                joined[-1] = _Slot(last.start, slot.end, slot.name, last.value + between + slot.value)
                continue
        joined.append(slot)
    return joined

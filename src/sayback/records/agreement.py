"""English agreement between a text and its record's values, as the last step of writing.

Wordings and statements hold for any values. So they are written, checked and counted in a *neutral* form, which takes
every name for a singular and has each value as it is. Agreement changes no fact, and a text keeps its verdict.

    neutral   The Tie Trousers is a Women's Pants by By Orla. It comes in Navy.
    agreed    The Tie Trousers are women's pants from By Orla. They come in Navy.
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

from sayback.records.fields import field_words
from sayback.records.record import Fact
from sayback.text import english
from sayback.text.language import ENGLISH
from sayback.text.noun_phrases import PART_OF_THE, A, Phrase, head_of, is_plural_name, one_of

_TYPE = re.compile(r"(?i)(?:^| )(?:type|category|kind)$")
_NAME, _VALUE = "\x01", "\x02"  # each hides a character of a value, whose words must not change
_TOKEN = re.compile(f"{_NAME}+(?:['’]s)?|{_VALUE}+|[\\w'’-]+|[^\\w\\s]")
_TO_PLURAL = {verb: english.plural_verb(verb) for verb in english.WORDS["verbs"]}
_TO_SINGULAR = {many: one for one, many in _TO_PLURAL.items()}
_PRONOUNS = {
    True: {"it": "they", "its": "their", "it's": "they're"},
    False: {"they": "it", "them": "it", "their": "its", "they're": "it's"},
}
_DEMONSTRATIVES = {True: {"this": "these"}, False: {"these": "this"}}
_ENDS = frozenset(".!?;")
_OPENS_CLAUSE = _ENDS | {"", ",", "and", "but", "so", "while"}
_ADVERBS = ENGLISH.adverbs | {"also"}
_LINKS = ENGLISH.function_words | ENGLISH.prepositions
_MODIFIERS = rf"(?:(?!(?:{'|'.join(sorted(_LINKS))}) )\S+ ){{0,3}}?"
_PHRASE_END = re.compile(rf"$|[^\w\s'’-]| (?:{'|'.join(sorted(_LINKS | ENGLISH.participles))}|[a-z]+(?:ed|ing|ble))\b")
_BEFORE_TYPE = re.compile(rf"(?:\b(?:is|are)(?: also)?|,|^) ?\b([Aa]n? (?:(?:pair|type|kind) of )?){_MODIFIERS}$")
_WORD_BEFORE = re.compile(r"(?:(\w+) )?\b([a-z]+) $")
_OTHERWISE = {"by": "from", "from": "by"}
_REACH = 80  # characters before a value in which its article may be


class Change(NamedTuple):
    start: int
    end: int
    new: str


class Changed(NamedTuple):
    """A text after some changes, which are in order and have the offsets of the text before."""

    text: str
    changes: Sequence[Change] = ()

    @classmethod
    def of(cls, text: str, changes: Iterable[Change]) -> "Changed":
        kept, parts, at = list[Change](), list[str](), 0
        for change in sorted(changes):
            if at <= change.start and text[change.start : change.end] != change.new:
                kept.append(change)
                parts += [text[at : change.start], change.new]
                at = change.end
        return cls("".join([*parts, text[at:]]), kept)

    def span(self, start: int, end: int) -> tuple[int, int]:
        """Where a span of the text before is now."""
        return _moved(start, end, self.changes)

    def span_before(self, start: int, end: int) -> tuple[int, int]:
        """Where a span of this text was."""
        undoing, shift = [], 0
        for first, last, new in self.changes:
            undoing.append(Change(first + shift, first + shift + len(new), " " * (last - first)))
            shift += len(new) - (last - first)
        return _moved(start, end, undoing)


def _moved(start: int, end: int, changes: Sequence[Change]) -> tuple[int, int]:
    """A span that has a part of a change gets all of it, but not what is inserted at its edge."""
    new_start, new_end = start, end
    for first, last, new in changes:
        growth = len(new) - (last - first)
        new_start += growth if last <= start else first - start if first < start else 0
        new_end += growth + max(0, last - end) if first < end else 0
    return new_start, new_end


@lru_cache(maxsize=1 << 10)
def is_type(field: str) -> bool:
    """Whether a field's name says that its value is what the subject is."""
    return bool(_TYPE.search(field_words(field)))


class Agreement:
    """Agreement with the `facts` of one record, which the fact `subject` names.

    `kind` is a noun for what every subject is, if training found one: "The Seven Boots" is no plural if it is a walk.
    """

    def __init__(self, facts: Iterable[Fact], subject: Fact | None, kind: str = "") -> None:
        self._name = subject.value if subject else ""
        self._facts = [fact for fact in facts if fact != subject and fact.value.strip()]
        type_ = next((fact.value for fact in self._facts if is_type(fact.field)), kind)
        self.is_plural = is_plural_name(self._name, type_) and (not kind or english.is_plural(kind))

    def agreed(self, text: str) -> Changed:
        changes = [change for fact in self._facts for change in self._for_value(fact, text)]
        if self.is_plural or self._is_taken_for_plural(text):
            changes += self._in_number(text, self.is_plural)
        return Changed.of(text, changes) if changes else Changed(text)

    def neutral(self, text: str) -> Changed:
        """Undo `agreed`, so that a reader finds the values and the words that it was trained on."""
        changes = [change for fact in self._facts for change in self._restoring(fact, text)]
        return Changed.of(text, [*changes, *(self._in_number(text, False) if self.is_plural else ())])

    def phrase(self, fact: Fact) -> Phrase | None:
        """What the value becomes as the noun of "is a". Only a type, a plural or a word of the name changes."""
        head = head_of(fact.value)
        if is_type(fact.field) or english.is_plural(head) or head in self._name.casefold().split()[1:]:
            phrase = one_of(fact.value, self._name if self.is_plural or not is_plural_name(self._name) else "")
            return phrase if is_type(fact.field) or phrase.determiner != PART_OF_THE else None
        return None

    def _for_value(self, fact: Fact, text: str) -> Iterator[Change]:
        outside = text.replace(self._name, _NAME * len(self._name)) if fact.value in self._name else text
        start = 0
        while start := outside.find(f" {fact.value}", start) + 1:
            yield from self._at_value(fact, text, start)

    def _at_value(self, fact: Fact, text: str, start: int) -> Iterator[Change]:
        end, since = start + len(fact.value), max(0, start - _REACH)
        if " " in fact.value and (change := _undoubled(fact.value, _WORD_BEFORE.search(text, since, start))):
            yield change
        elif (
            (phrase := self.phrase(fact))
            and _PHRASE_END.match(text, end)
            and (before := _BEFORE_TYPE.search(text, since, start))
        ):
            determiner = phrase.determiner
            if determiner == A:
                determiner = english.article(text[before.end(1) : start] + phrase.noun)
            yield Change(*before.span(1), _cased(determiner and f"{determiner} ", before[1]))
            yield from (Change(start, end, phrase.noun), Change(end, end, phrase.after))

    def _restoring(self, fact: Fact, text: str) -> Iterator[Change]:
        if fact.value.split()[1:] and (start := text.find(f" {fact.value}") + 1):
            first, *_, last = fact.value.casefold().split()
            before = _WORD_BEFORE.search(text, max(0, start - _REACH), start)
            label = {first, last}.intersection(field_words(fact.field).split())
            if before and before[2] == _OTHERWISE.get(first):
                yield Change(*before.span(2), first)
            elif before and before[2] not in _LINKS and first in ENGLISH.prepositions:
                yield Change(start, start, f"{first} ")
            elif before and before[2] in ENGLISH.prepositions and label:
                yield Change(start, start, f"{min(label)} ")
        if (phrase := self.phrase(fact)) and phrase.noun in text:
            determiner = {A: "an? ", "": ""}.get(phrase.determiner, f"{phrase.determiner} ")
            opening = rf"\b({determiner})({_MODIFIERS})" if determiner else "(?<= are )()()"
            found = re.search(rf"(?i:{opening})({re.escape(phrase.noun)})({phrase.after})", text)
            if found and _PHRASE_END.match(text, found.end()):
                yield Change(*found.span(1), _cased(f"{english.article(found[2] + fact.value)} ", found[1]))
                yield from (Change(*found.span(3), fact.value), Change(*found.span(4), ""))

    def _is_taken_for_plural(self, text: str) -> bool:
        """Whether a name that cannot be a plural has a plural's verb, as texts about plural names teach."""
        is_followed = any(f"{self._name} {verb} " in text for verb in ("are", "have", "come"))
        has_own_subject = f" of {self._name} " in text or f" of the {self._name} " in text
        return bool(self._name) and is_followed and not has_own_subject and not english.is_plural(head_of(self._name))

    def _in_number(self, text: str, plural: bool) -> Iterator[Change]:
        """Change each pronoun for the subject, and each verb that the subject or its pronoun governs."""
        for value in sorted([self._name, *(fact.value for fact in self._facts)], key=len, reverse=True):
            hidden = (_NAME if value == self._name else _VALUE) * len(value)
            text = re.sub(rf"(?<!\w){re.escape(value)}(?!\w)", hidden, text) if value in text else text
        tokens = [token for token in _TOKEN.finditer(text) if token[0] not in _ADVERBS]
        words, verbs = ["", "", *(token[0].lower() for token in tokens), ""], _TO_PLURAL if plural else _TO_SINGULAR
        is_subject = lacks_verb = False  # whether the clause is about the subject, and whether its verb is yet to come
        for at, token in enumerate(tokens, 2):
            earlier, before, word, after = words[at - 2 : at + 2]
            new = _PRONOUNS[plural].get(word)
            if word in _ENDS or (word in ("its", "their") and before in _OPENS_CLAUSE):
                is_subject = lacks_verb = False
            elif word[0] == word[-1] == _NAME:
                governor = earlier if before in ("the", "this", "these") else before
                is_subject = lacks_verb = governor not in ENGLISH.prepositions and governor not in _TO_PLURAL
            elif word in ("it", "they"):
                is_subject = lacks_verb = before in _OPENS_CLAUSE or before == "that"
                new = "them" if plural and word == "it" and not is_subject else new
            elif after[:1] == _NAME:
                new = _DEMONSTRATIVES[plural].get(word, new)
            elif is_subject:
                is_next = lacks_verb and (before in ("it", "they") or before[:1] == _NAME)
                is_joined = before in ("and", "but", "that") and after not in (",", ".", ":", "of")
                if word in _TO_PLURAL or word in _TO_SINGULAR:
                    if is_next or is_joined or (lacks_verb and before not in _LINKS):
                        new, lacks_verb = verbs.get(word), lacks_verb and before == "that"
                elif is_next and plural and english.is_plural(word) and word not in _LINKS:
                    new, lacks_verb = english.plural_verb(word), False
            if new:
                yield Change(*token.span(), _cased(new, token[0]))


def _undoubled(value: str, before: re.Match[str] | None) -> Change | None:
    """Replace or drop the word before a value that opens with it, or a label that it ends in: "size One Size"."""
    words = value.casefold().split()
    if not (before and words):
        return None
    is_label = before[1] in ENGLISH.prepositions and before[2] not in _LINKS and "," not in value
    if before[2] != words[0] and not (is_label and before[2] == words[-1]):
        return None
    is_passive = (before[1] or "").endswith("ed") or before[1] in ENGLISH.participles  # "made from" is not "made by"
    other = None if is_passive else _OTHERWISE.get(before[2])
    return Change(before.start(2), before.end(), f"{other} " if other else "")


def _cased(new: str, old: str) -> str:
    return new[:1].upper() + new[1:] if old[:1].isupper() else new

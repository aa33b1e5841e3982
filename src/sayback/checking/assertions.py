"""Rule-based checks of what a sentence asserts, for the cases that entailment models miss.

They find questions, hedges, the past tense, praise, negated values, and facts that are attached to the wrong entity.
"""

import re
import unicodedata
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property, lru_cache

from sayback.checking.problems import Kind, Problem
from sayback.checking.sentences import Sentence
from sayback.records import Fact, Record
from sayback.records.fields import field_words
from sayback.records.statements import Statements
from sayback.text.cues import Cue, CueKind, denied, find_cues
from sayback.text.dates import Date
from sayback.text.names import is_full_name, may_be_name
from sayback.text.units import is_same_unit, kinds_of
from sayback.text.values import Measure, parse_value
from sayback.text.words import MARK, MASK, Span, keys_of

_NEAR = 4  # words
_OF_ANOTHER = "{found} describes something other than the record's subject."
_FAULTS: dict[CueKind, tuple[Kind, str | None]] = {
    "question": ("unsupported", "{found} is a question, so it states no fact."),
    "hedge": ("unsupported", "{found} hedges what the record states plainly."),
    "double-negation": ("unsupported", "{found} is a double negative."),
    "past": ("unsupported", "{found} uses the past tense for a present fact."),
    "claim": ("unsupported", None),
    "praise": ("opinion", None),
    "call": ("opinion", None),
}


@dataclass
class AssertionChecks:
    """The checks for one text. `wordings` are the words with which training texts express its record's facts."""

    text: str
    record: Record
    statements: Statements
    wordings: Collection[str]
    strict: bool
    is_untrained: bool = False  # if so, the statements do not show a fact's usual tense or small words

    def check(self, sentence: Sentence) -> list[Problem]:
        """Return the sentence's problems.

        This also updates the sentence: reported words join `set_aside`, and problems that only the judge can settle
        join `doubts`.
        """
        if self.statements.is_conversational(self.record):
            return list(self._unit_or_symbol(sentence))
        cues = find_cues(sentence.words, self.statements.language)
        if self.is_untrained and not self.strict:
            cues = [cue for cue in cues if cue.kind not in ("past", "claim")]
        problems = [*self._cued(sentence, cues), *self._unit_or_symbol(sentence), *self._personal_pronouns(sentence)]
        if not self.record.has_subjects:
            problems += [
                *self._denied(sentence, cues),
                *self._misattached(sentence),
                *self._meaning_modifiers(sentence),
            ]
        if not (self.record.has_subjects or self.is_untrained):
            problems += [*self._past_verbs(sentence), *self._stray_praise(sentence), *self._mislabelled(sentence)]
        return problems

    @cached_property
    def _own_words(self) -> set[str]:
        return self._words_for(self.record)

    def _words_for(self, facts: Iterable[Fact]) -> set[str]:
        return {key for fact in facts for pattern in self.statements.patterns(fact) for key in keys_of(pattern)}

    def _at(
        self, kind: Kind, sentence: Sentence, span: Span, message: str | None = None, fact: Fact | None = None
    ) -> Problem:
        return Problem.at(
            kind, self.text, sentence.words[span.first].start, sentence.words[span.last - 1].end, fact, message
        )

    def _cued(self, sentence: Sentence, cues: list[Cue]) -> Iterator[Problem]:
        for span, kind in (cue for cue in cues if cue.kind in _FAULTS):
            keys = [word.key for word in sentence.words[slice(*span)]]
            is_own = kind not in ("past", "question", "double-negation") and self._own_words.issuperset(keys)
            if is_own or (kind == "past" and self._may_be_past(sentence, span)):
                continue
            problem = self._at(_FAULTS[kind][0], sentence, span, _FAULTS[kind][1])
            # "A good rating" may state a fact. So may "available in print", and triples have no lexicon to tell.
            may_state = keys[0] in self.wordings or (kind == "claim" and self.record.has_subjects)
            if kind in ("praise", "claim") and may_state and not self.strict:
                sentence.doubts.append(problem)
            else:
                sentence.set_aside.update(range(*span) if kind != "past" else ())
                yield problem

    def _may_be_past(self, sentence: Sentence, span: Span) -> bool:
        """Whether the past tense is acceptable here, and does not imply that a fact has ceased to hold.

        It is acceptable for triples, which have no tense; in a passive ("was released"); with a year ("was a hit of
        1999"); and where the facts' own statements use it.
        """
        following = [word.key for word in sentence.words[span.last : span.last + 2]]
        has_year = any(
            key.isdigit() and len(key) == 4 for each in sentence.mentions.values() for key in keys_of(each.value)
        )
        is_passive = any(
            key.endswith("ed") or (key in self._own_words and key.endswith(("n", "t", "de"))) for key in following[:1]
        )
        facts = [each.fact for each in sentence.evidence] + [f for m in sentence.mentions.values() for f in m.facts]
        is_usual = not self._words_for(facts).isdisjoint(self.statements.language.past)
        return self.record.has_subjects or has_year or is_passive or is_usual

    def _past_verbs(self, sentence: Sentence) -> Iterator[Problem]:
        """Find a statement's verb in the past tense: "it served", for "{name} serves"."""
        language = self.statements.language
        if not language.past:
            return
        for at, word in enumerate(sentence.words):
            has_subject = at and (sentence.words[at - 1].key == language.pronoun.lower() or at - 1 in sentence.mentions)
            if has_subject and word.key.endswith("ed") and word.key not in self._own_words:
                patterns = " ".join(each for fact in self.record for each in self.statements.patterns(fact))
                if language.stem(word.key) in map(language.stem, re.findall(r"\{name\} (\w+s)\b", patterns)):
                    yield self._at("unsupported", sentence, Span(at, at + 1), _FAULTS["past"][1])

    def _stray_praise(self, sentence: Sentence) -> Iterator[Problem]:
        """Find a value used as praise, with no word of its statements nearby: "a good laptop", for a good battery."""
        language = self.statements.language
        for at, mention in sentence.mentions.items():
            if self.text[mention.start : mention.end] in language.praise:
                own = self._words_for(mention.facts) - language.function_words - {"name", "value", mention.value}
                stems = {language.stem(key) for key in own if key.isalpha()}
                near = sentence.words[max(0, at - _NEAR) : at + _NEAR + 1]
                if stems and stems.isdisjoint(language.stem(word.key) for word in near):
                    sentence.set_aside.add(at)
                    yield self._at("opinion", sentence, Span(at, at + 1))

    def _mislabelled(self, sentence: Sentence) -> Iterator[Problem]:
        """Find an amount before the name of another field that is measured alike: "750 GB of memory", for a drive.

        The reader tells an amount's field mostly by its unit, and the judge accepts near-synonyms.
        """
        language, keys = self.statements.language, [word.key for word in sentence.words] + ["", ""]
        for at, mention in sentence.mentions.items():
            label = at + 1 + (keys[at + 1] in language.prepositions)
            if not (others := _fields_by_word(self.statements).get(language.stem(keys[label]))):
                continue
            value = parse_value(mention.value, language)
            own = {*self._words_for(mention.facts), *(k for f in mention.facts for k in keys_of(field_words(f.field)))}
            is_own = language.stem(keys[label]) in map(language.stem, own)
            opens_the_next = label + 1 in sentence.mentions or (  # as in "width 10 cm height: 20 cm"
                label + 2 in sentence.mentions and keys[label + 1] in (":", *language.prepositions, *language.copulas)
            )
            if isinstance(value, Measure) and value.unit and not (is_own or opens_the_next):
                kinds = kinds_of(value.unit, language)
                if any(kinds & kinds_of(unit, language) or is_same_unit(unit, value.unit, language) for unit in others):
                    sentence.set_aside.update(range(at, label + 1))
                    yield self._at("unsupported", sentence, Span(at, label + 1), _OF_ANOTHER)

    def _meaning_modifiers(self, sentence: Sentence) -> Iterator[Problem]:
        """Find a word that turns a value into another fact ("from $15"), unless the fact's statements have one too."""
        language, keys = self.statements.language, [word.key for word in sentence.words] + [""]
        for at, mention in sentence.mentions.items():
            before = at - 1 - (at > 1 and keys[at - 1] in ("to", "at"))
            if not mention.facts or (keys[at + 1] not in language.distances and keys[before] not in self._leading):
                continue
            value = parse_value(mention.value, language)
            kinds = kinds_of(value.unit, language) if isinstance(value, Measure) and value.upper is None else set()
            for applies, place, words in (
                ("length" in kinds, at + 1, language.distances),
                ("money" in kinds, before, language.floors),
                (isinstance(value, Date), before, language.deadlines),
                (value is None and self._is_proper(mention.facts[0]), before, language.nearness),
            ):
                is_other = all(fact.field != self.statements.learned.subject for fact in mention.facts)
                if applies and is_other and keys[place] in words and words.isdisjoint(self._words_for(mention.facts)):
                    span = Span(min(at, place), max(at, place) + 1)
                    sentence.set_aside.update(range(*span))
                    yield self._at("unsupported", sentence, span, "{found} changes the value's meaning.")

    @cached_property
    def _leading(self) -> frozenset[str]:
        language = self.statements.language
        return language.floors | language.deadlines | language.nearness

    def _unit_or_symbol(self, sentence: Sentence) -> Iterator[Problem]:
        """Find a unit that is repeated after a value, or a symbol that changes the value: "A+" is not "A"."""
        language = self.statements.language
        for at, mention in sentence.mentions.items():
            for word in sentence.words[at + 1 : at + 2]:
                value = parse_value(mention.value, language)
                if isinstance(value, Measure) and value.unit and word.key.isalpha():
                    if is_same_unit(word.key, value.unit, language):
                        yield self._at(
                            "repeated",
                            sentence,
                            Span(at, at + 2),
                            "{found} says its unit twice.",
                            mention.facts[0] if mention.facts else None,
                        )
                elif word.start == mention.end < word.end and unicodedata.category(word.key[0]) == "Sm":
                    yield self._at("unsupported", sentence, Span(at, at + 2))

    def _personal_pronouns(self, sentence: Sentence) -> Iterator[Problem]:
        """When strict, find gendered and first-person pronouns.

        A human author may know someone's gender, or speak for the seller. A generator can do neither.
        """
        language = self.statements.language
        if not self.strict:
            return
        for at, word in enumerate(sentence.words):
            if (word.key in language.gendered or word.key in language.speakers) and word.key not in self._own_words:
                yield self._at("unsupported", sentence, Span(at, at + 1))

    def _denied(self, sentence: Sentence, cues: list[Cue]) -> Iterator[Problem]:
        for at, first in denied(sentence.words, cues, self.statements.language).items():
            mention, before = sentence.mentions[at], sentence.words[at - 1]
            negator = sentence.words[first]
            # In "a no kids pub", the negator belongs to another fact and does not negate "pub".
            negates_another = before.key not in self.statements.language.function_words and any(
                each.start <= negator.start < each.end and each.fact not in mention.facts for each in sentence.evidence
            )
            for fact in mention.facts[:1]:
                is_denial = not self.statements.language.negators.isdisjoint(keys_of(self.statements.patterns(fact)[0]))
                if not (negates_another or is_denial or fact.field == self.statements.learned.subject):
                    sentence.set_aside.update(range(first, at + 1))
                    yield self._at(
                        "wrong", sentence, Span(first, at + 1), "{found} denies what the record states.", fact
                    )

    def _misattached(self, sentence: Sentence) -> Iterator[Problem]:
        """Find facts that are attached to another name: "near X, which serves Y", "near X, a pub", "near X pub"."""
        subject = self.statements.learned.subject
        for at, mention in sentence.mentions.items():
            is_other = mention.facts and mention.facts[0].field != subject and self._is_proper(mention.facts[0])
            if self.is_untrained:  # only a word like "near" shows that a name is another entity, not an attribute
                before = (word.key for word in sentence.words[max(0, at - 2) : at])
                is_near = not self.statements.language.nearness.isdisjoint(before)
                if is_near and at and 0 in sentence.mentions and any(f.field == subject for f in mention.facts):
                    yield self._at("unsupported", sentence, Span(0, at + 1), _OF_ANOTHER)
                is_other = is_other and is_near
            if not is_other:
                continue
            for span in self._about(sentence, at):
                start, end = sentence.words[span.first].start, sentence.words[span.last - 1].end
                inside = [each for each in sentence.evidence if start <= each.start < end and each.field != subject]
                others = [place for place in sentence.mentions if span.first <= place < span.last]
                if inside or others:
                    sentence.set_aside.update(range(*span))
                    yield self._at("unsupported", sentence, span, _OF_ANOTHER)

    def _is_proper(self, fact: Fact) -> bool:
        """Whether the value is a proper name, rather than an adjective such as "Italian"."""
        is_open = self.statements.field(fact.field).kind == "open"
        return may_be_name(fact.value) and (is_open or is_full_name(fact.value))

    def _about(self, sentence: Sentence, at: int) -> Iterator[Span]:
        """The spans that describe the name at word `at`: a relative clause, an apposition or an adjacent modifier."""
        language, subject = self.statements.language, self.statements.learned.subject
        keys = [word.key for word in sentence.words] + ["", ""]
        subjects = [place for place, each in sentence.mentions.items() if each.facts[0].field == subject]
        first = at + 1 + (keys[at + 1] == ",")
        # "Near X, a pub called Y ..." has yet to name its subject.
        is_apposition = (
            keys[at + 1] == "," and keys[first] in language.articles - {"the"} and all(p < at for p in subjects)
        )
        if keys[first] in language.relatives or (is_apposition and not language.copulas.isdisjoint(keys[:at])):
            ends = (p for p in range(first + 1, len(sentence.words)) if sentence.words[p].key in ",;." or p in subjects)
            yield Span(first, next(ends, len(sentence.words)))
        if at + 1 in sentence.mentions and keys[at - 1] in language.nearness and at + 1 not in subjects:
            yield Span(at + 1, at + 2)
        opening = at
        while opening and keys[opening - 1] not in language.function_words and keys[opening - 1] not in ",;:":
            opening -= 1
        is_head = (
            sentence.words[min(at + 1, len(sentence.words) - 1)].shape == MARK
            or keys[at + 1] in language.function_words
        )
        is_plain = all(sentence.words[p].shape != MASK or p not in subjects for p in range(opening, at))
        if (
            opening < at
            and keys[opening - 1] == "the"
            and is_head
            and is_plain
            and self._modifies(sentence, opening, at)
        ):
            yield Span(opening, at)

    def _modifies(self, sentence: Sentence, opening: int, at: int) -> bool:
        """Whether a fact's wording directly precedes the name at word `at`, unlike in "the riverside near X"."""
        before = sentence.words[at - 1]
        return at - 1 in sentence.mentions or any(
            e.start <= before.start < e.end and before.key in self.wordings for e in sentence.evidence
        )


@lru_cache(maxsize=8)
def _fields_by_word(statements: Statements) -> dict[str, set[str]]:
    """From the stem of each content word of a field's name to the units of the fields that have it."""
    language, units = statements.language, dict[str, set[str]]()
    for name, field in statements.schema.items():
        values = (parse_value(value, language) for value in field.values)
        own = {*field.units, *(value.unit for value in values if isinstance(value, Measure))} - {""}
        for key in set(keys_of(field_words(name))) - language.function_words if own else ():
            units.setdefault(language.stem(key), set()).update(own)
    return units

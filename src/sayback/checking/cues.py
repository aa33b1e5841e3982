"""Cues: the few signs of a fault that the judge lets by. Each moves a score on the development set of small edits."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise, product

from sayback.checking.ruling import Outcome, Ruling
from sayback.checking.verdict import Evidence
from sayback.records import Record
from sayback.records.fields import field_words
from sayback.records.statements import Statements
from sayback.text.cues import Cue, CueKind, find_cues
from sayback.text.language import Language
from sayback.text.names import is_full_name
from sayback.text.sentences import sentences
from sayback.text.words import Word, keys_of, split_words

_LONGEST_NAME = 120  # characters
_MOST_NAMES = 20


@dataclass
class Context:
    """A text, with its record and the places where it states facts."""

    text: str
    record: Record
    statements: Statements
    evidence: Sequence[Evidence]

    @property
    def language(self) -> Language:
        return self.statements.language

    @cached_property
    def sentences(self) -> list[list[Word]]:
        words = split_words(self.text)
        return [words[first:last] for first, last in sentences(words)]

    @cached_property
    def own_words(self) -> set[str]:
        """The words of the record's names and statements. Such a word is no cue: "May Lodge", "was founded in"."""
        patterns = {pattern for fact in self.record for pattern in self.statements.patterns(fact)}
        names = (string for string in self.record.strings() if len(string) < _LONGEST_NAME)
        return {key for string in (*patterns, *names) for key in keys_of(string)}

    def marked(self, kind: CueKind) -> Iterator[tuple[list[Word], int, int]]:
        """Each cue of this kind: its sentence, and the indices of its first word and of the one after its last."""
        for words, cues in zip(self.sentences, self._cues, strict=True):
            for (first, last), _ in (cue for cue in cues if cue.kind == kind):
                if not self.own_words.issuperset(word.key for word in words[first:last]):
                    yield words, first, last

    @cached_property
    def _cues(self) -> list[list[Cue]]:
        return [find_cues(words, self.language) for words in self.sentences]


Rule = Callable[[Context], Iterator[Ruling]]


def _on(words: Sequence[Word], outcome: Outcome, message: str) -> Ruling:
    return Ruling(outcome, words[0].start, words[-1].end, message=message)


def questions(context: Context) -> list[tuple[int, int]]:
    """The spans of the sentences that ask, and so state no fact."""
    if any("?" in string for string in context.record.strings() if len(string) < _LONGEST_NAME):
        return []
    return [(words[0].start, words[-1].end) for words in context.sentences if words[-1].key in "?？"]


def praise(context: Context) -> Iterator[tuple[int, int]]:
    """The spans of the words of praise that state no fact, as "good" in "a good rating" may."""
    return _beside_facts(context, "praise")


def listed_claims(context: Context) -> Iterator[Ruling]:
    """Words that claim more than a fact, but that the judge lets by where they lead up to one: "in stock in red"."""
    for start, end in _beside_facts(context, "claim"):
        yield Ruling("unsupported", start, end)


def _beside_facts(context: Context, kind: CueKind) -> Iterator[tuple[int, int]]:
    for words, first, last in context.marked(kind):
        start, end = words[first].start, words[last - 1].end
        if not any(found.start < end and start < found.end for found in context.evidence):
            yield start, end


def is_courtesy(words: str, language: Language) -> bool:
    """Whether words that the judge takes for opinion only thank or apologise."""
    keys = keys_of(words)
    return language.praise.isdisjoint(keys) and any(
        f" {phrase} " in f" {' '.join(keys)} " for phrase in language.courtesies
    )


def hedges(context: Context) -> Iterator[Ruling]:
    for words, first, last in context.marked("hedge"):
        yield _on(words[first:last], "doubted", "{found} hedges what the record states plainly.")


def misattached_facts(context: Context) -> Iterator[Ruling]:
    """A fact that is said of a neighbour: "near X, which serves Thai food", "near X, a pub", "near the Thai X"."""
    subject = context.statements.subject_of(context.record)
    if not subject or context.record.nested is not None or context.language.nearness.isdisjoint(keys_of(context.text)):
        return
    stated = [found for found in context.evidence if found.fact != subject and not re.search("[0-9]", found.value)]
    names = [
        found for found in stated if is_full_name(found.value) or found.field.casefold() in context.language.nearness
    ]
    for words, name in product(context.sentences, names[:_MOST_NAMES]):
        if about := _about_a_neighbour(words, keys_of(name.value), keys_of(subject.value), context.language):
            own = set(keys_of(field_words(name.field)))  # "station line" is the station's
            others = (found for found in stated if own.isdisjoint(keys_of(field_words(found.field))))
            if any(found.start < about[-1].end and about[0].start < found.end for found in others):
                yield _on(about, "unsupported", "{found} describes something other than the record's subject.")


def _about_a_neighbour(
    words: list[Word], name: tuple[str, ...], subject: tuple[str, ...], language: Language
) -> list[Word]:
    """The words of a sentence that describe `name` where that follows a word such as "near"."""
    keys = (*(word.key for word in words), "", "")
    first = next((at for at in range(len(words)) if keys[at : at + len(name)] == name), 0)
    near = max((at for at in range(first) if keys[at] in language.nearness), default=None)
    if near is None or any(keys[at : at + len(subject)] == subject for at in range(near, len(words))):
        return []
    between = keys[near + 1 + (keys[near + 1] in language.prepositions) : first]
    if between[1:]:
        linking = language.function_words | language.prepositions | {*",;:"}
        are_modifiers = between[0] in language.articles and linking.isdisjoint(between[1:])
        return words[first - len(between) + 1 : first] if are_modifiers else []
    has_comma = keys[first + len(name)] == ","
    start = first + len(name) + has_comma
    is_apposition = has_comma and keys[start] in language.articles and not language.copulas.isdisjoint(keys[:near])
    end = next((at for at in range(start, len(words)) if keys[at] in ",;."), len(words))
    return words[start:end] if is_apposition or keys[start] in language.relatives else []


def past_tense(context: Context) -> Iterator[Ruling]:
    """The past tense says that a fact has ceased to hold, unless it is a passive or its sentence has a year."""
    message = "{found} uses the past tense for a present fact."
    if context.record.has_subjects or not context.language.past:  # triples have no tense
        return
    for words, first, last in context.marked("past"):
        after = words[last].key if last < len(words) else ""
        is_passive = after.endswith("ed") or after in context.language.participles
        has_year = any(re.fullmatch("[12][0-9]{3}", word.key) for word in words)
        if not (is_passive or has_year) and context.own_words.isdisjoint(context.language.past):
            yield _on(words[first:last], "unsupported", message)
    patterns = " ".join({pattern for fact in context.record for pattern in context.statements.patterns(fact)})
    verbs = set(map(context.language.stem, re.findall(r"\{name\} (\w+s)\b", patterns)))
    subject = context.statements.subject_of(context.record)
    subjects = {context.language.pronoun.casefold(), *keys_of(subject.value if subject else "")[-1:]}
    for before, word in (pair for words in context.sentences for pair in pairwise(words)):
        if before.key in subjects and word.key.endswith("ed") and context.language.stem(word.key) in verbs:
            yield _on([word], "unsupported", message)


def guessed_pronouns(context: Context) -> Iterator[Ruling]:
    """An author may know someone's gender, or speak for the seller. A generator can do neither."""
    has_gender = any(
        key in ("gender", "sex", "pronouns") for fact in context.record for key in keys_of(field_words(fact.field))
    )
    guesses = context.language.speakers | (frozenset() if has_gender else context.language.gendered)
    for word in (word for words in context.sentences for word in words):
        if word.key in guesses and word.key not in context.own_words:
            yield _on([word], "unsupported", "{found} is a pronoun that the record gives no ground for.")

"""Word lists for each language: function words, negators, hedges, bounds and words of praise.

Each language is one file in `languages/`. In a file, a list is one string, whose entries are separated by commas. A
language without a file gets `UNKNOWN`, and its texts are checked only by the judge and by their digits and symbols.
"""

import re
import tomllib
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import lru_cache
from importlib import resources
from typing import Any

import snowballstemmer

Words = frozenset[str]

_WORD = re.compile(r"[^\W\d_]+")
_LONGEST_NAME = 120  # characters
_SENTENCE = 20  # words; any longer English text has a function word
_LEAST_FUNCTION_WORDS = 0.08  # of a corpus's words; running text has over 0.25, and another language's under 0.05


@dataclass(frozen=True, eq=False)
class Language:
    code: str = ""
    stemmer: str = ""  # a Snowball algorithm
    spells_numbers: bool = False  # whether text2num can parse this language's number words
    groups_by_space: bool = False  # whether a thousand is "1 000"
    decimal_mark: str = "."
    inflects: bool = True  # whether adjectives change their endings
    capitalises_nouns: bool = False
    conjunction: str = ""  # before the last item of a list
    pronoun: str = ""  # for the record's subject, at the start of a sentence
    topic: str = "{name}:"  # a template that tells the judge what the next sentence is about
    function_words: Words = frozenset()
    prepositions: Words = frozenset()
    articles: Words = frozenset()
    copulas: Words = frozenset()
    having: Words = frozenset()  # predicates that ascribe their complement to the subject: "offers", "made of"
    adverbs: Words = frozenset()  # may stand between a negator and its predicate
    titles: Words = frozenset()  # abbreviations that a name may follow: "Prof."
    abbreviations: Words = frozenset()  # that a number may follow: "approx."
    labels: Words = frozenset()  # abbreviations that a number or a letter may follow: "Fig."
    openers: Words = frozenset()  # open a sentence, and are no one's name
    clause_ends: Words = frozenset()  # conjunctions that end a negator's scope
    alternatives: Words = frozenset()  # conjunctions that continue a negator's scope: "or"
    relatives: Words = frozenset()  # relative pronouns
    connectives: Words = frozenset()  # refer back to the previous sentence: "also", "however"
    speakers: Words = frozenset()  # first-person pronouns
    addressees: Words = frozenset()  # second-person pronouns
    gendered: Words = frozenset()  # pronouns that give a person's gender
    agreeing: Words = frozenset()  # pronouns that take the gender of a noun
    negators: Words = frozenset()
    exclusions: Words = frozenset()  # negate the value after them: "except", "outside"
    affirmations: Words = frozenset()  # contain a negator, but negate nothing: "not only"
    hedges: Words = frozenset()
    approximators: Words = frozenset()  # before a number
    modals: Words = frozenset()  # hedge, unless their subject is one of `persons`
    past: Words = frozenset()  # markers of the past tense
    participles: Words = frozenset()  # of the passive, where they are irregular
    praise: Words = frozenset()
    courtesies: Words = frozenset()  # thank or apologise, and so claim nothing
    calls: Words = frozenset()  # open a call to buy
    claims: Words = frozenset()  # make a claim that no record supports by itself: "in stock", "only"
    fillers: Words = frozenset()  # mean that a cell has no value: "n/a"
    placeholders: Words = frozenset()  # mean the same, unless training had them as values: "none"
    totals: Words = frozenset()  # open a row that sums up a table
    question_openers: Words = frozenset()
    nearness: Words = frozenset()  # come before the name of a neighbour: "near"
    # Words in a key that make its amount a limit, so that a text may give it as a bound.
    lower_limits: Words = frozenset()
    upper_limits: Words = frozenset()
    limits: Words = frozenset()  # in either direction
    range_starts: Words = frozenset()
    range_joins: Words = frozenset()
    out_of: Words = frozenset()
    before_amount: Mapping[str, Words] = field(default_factory=dict)  # from a bound, such as "<", to its phrases
    after_amount: Mapping[str, Words] = field(default_factory=dict)

    @property
    def persons(self) -> Words:
        return self.speakers | self.addressees

    def stem(self, key: str) -> str:
        return _stem(self.stemmer, key) if self.stemmer else key

    def content_stems(self, keys: Iterable[str]) -> set[str]:
        """The stems of those keys that are neither punctuation nor function words."""
        return {self.stem(key) for key in keys if key.isalnum() and key not in self.function_words}


def _read(code: str, source: str) -> Language:
    def entries(listed: str) -> Words:
        return frozenset(filter(None, re.split(r"\s*,\s*", listed.strip())))

    table: dict[str, Any] = tomllib.loads(source)
    lists = {name: entries(listed) for name, listed in table.pop("words").items()}
    for name in ("before_amount", "after_amount"):
        table[name] = {bound: entries(listed) for bound, listed in table.get(name, {}).items()}
    return Language(code, **table, **lists)  # type: ignore[arg-type]


UNKNOWN = Language()
LANGUAGES = {
    file.name.removesuffix(".toml"): _read(file.name.removesuffix(".toml"), file.read_text(encoding="utf-8"))
    for file in sorted((resources.files("sayback.text") / "languages").iterdir(), key=lambda file: file.name)
}
ENGLISH = LANGUAGES["en"]


def language_of(code: str) -> Language:
    return LANGUAGES.get(code, UNKNOWN)


def detect_language(words: Counter[str]) -> Language:
    """The language whose function words are commonest among these lower-case words, or `UNKNOWN` if they are rare.

    >>> detect_language(Counter("das ist eine lampe aus glas".split())).code
    'de'
    """
    counts = {language: sum(words[key] for key in language.function_words) for language in LANGUAGES.values()}
    best = max(counts, key=lambda language: (counts[language], language is ENGLISH))
    return best if counts[best] >= _LEAST_FUNCTION_WORDS * words.total() else UNKNOWN


def text_language(text: str, values: Iterable[str], usual: Language) -> Language:
    """Detect one text's language, defaulting to `usual`.

    The evidence for another language is its function words, or letters that English lacks. Capitalised words of the
    record's `values` are ignored, since names may be in any language.

    >>> text_language("Die Lampe ist rot.", [], ENGLISH).code
    'de'
    """
    named = {word for value in values if len(value) < _LONGEST_NAME for word in _WORD.findall(value) if word.istitle()}
    words = Counter(word.casefold() for word in _WORD.findall(text) if word not in named)
    found = detect_language(words)
    if sum(words[key] for key in found.function_words - usual.function_words) > 1:
        return found
    is_foreign = 4 * sum(count for key, count in words.items() if not key.isascii()) > words.total()
    lacks_english = words.total() > _SENTENCE and ENGLISH.function_words.isdisjoint(words)
    return found if usual is ENGLISH and (is_foreign or lacks_english) else usual


@lru_cache(maxsize=1 << 16)
def _stem(algorithm: str, key: str) -> str:
    return str(snowballstemmer.stemmer(algorithm).stemWord(key))  # a stemmer has state, so threads cannot share one

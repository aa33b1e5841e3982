"""What a language needs: its function words, negators, hedges, bounds and words of praise.

Each language is one file in `languages/`. In a file, a list is one string, whose entries are separated by commas.
A language without a file gets `UNKNOWN`, and its texts rest on the judge and on what digits and symbols show.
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
_SENTENCE = 20  # words, of which English would have a function word
_LEAST_FUNCTION_WORDS = 0.08  # of a corpus's words; running text has over 0.25, and another language's under 0.05


@dataclass(frozen=True, eq=False)
class Language:
    code: str = ""
    stemmer: str = ""  # a Snowball algorithm
    spells_numbers: bool = False  # whether text2num reads its number words
    groups_by_space: bool = False  # whether a thousand is "1 000"
    inflects: bool = True  # whether adjectives change their endings
    inflects_names: bool = False
    capitalises_nouns: bool = False
    conjunction: str = ""  # before the last item of a list
    pronoun: str = ""  # for the record's subject, at the start of a sentence
    topic: str = "{name}:"  # says what the next sentence is about
    function_words: Words = frozenset()
    prepositions: Words = frozenset()
    articles: Words = frozenset()
    copulas: Words = frozenset()
    clause_ends: Words = frozenset()  # conjunctions that a negator does not reach past
    alternatives: Words = frozenset()  # conjunctions that it does
    relatives: Words = frozenset()  # open a clause about the name before them
    connectives: Words = frozenset()  # lean on the sentence before
    speakers: Words = frozenset()
    addressees: Words = frozenset()
    gendered: Words = frozenset()
    agreeing: Words = frozenset()  # pronouns that take the gender of a noun
    negators: Words = frozenset()
    exclusions: Words = frozenset()  # deny the value after them
    affirmations: Words = frozenset()  # have a negator, but deny nothing
    hedges: Words = frozenset()
    modals: Words = frozenset()  # hedge, unless their subject is one of `persons`
    past: Words = frozenset()
    praise: Words = frozenset()
    calls: Words = frozenset()  # open a call to buy
    claims: Words = frozenset()  # small words that claim something, and that entailment models overlook
    evaluative: Words = frozenset()  # may state a fact, or may be sales talk: "compact", "reliable"
    light: Words = frozenset()  # hold a description together, and claim next to nothing: "offers", "variety"
    ceilings: Words = frozenset()
    all_days: Words = frozenset()
    weekdays: Words = frozenset()
    weekend: Words = frozenset()
    fillers: Words = frozenset()  # stand in a cell in place of a value
    placeholders: Words = frozenset()  # do so too, unless training had them as values
    totals: Words = frozenset()  # open a row that sums up a table
    question_openers: Words = frozenset()
    # Small words that turn a value into another fact: "8 km from", "from $15", "by 1 May", "near Penny Bridge".
    distances: Words = frozenset()
    floors: Words = frozenset()
    deadlines: Words = frozenset()
    nearness: Words = frozenset()
    range_starts: Words = frozenset()
    range_joins: Words = frozenset()
    out_of: Words = frozenset()
    before_amount: Mapping[str, Words] = field(default_factory=dict)  # from a bound, such as "<", to its wordings
    after_amount: Mapping[str, Words] = field(default_factory=dict)

    @property
    def persons(self) -> Words:
        return self.speakers | self.addressees

    def stem(self, key: str) -> str:
        return _stem(self.stemmer, key) if self.stemmer else key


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
    """The language whose function words are commonest among these lower-case words.

    >>> detect_language(Counter("das ist eine lampe aus glas".split())).code
    'de'
    """
    counts = {language: sum(words[key] for key in language.function_words) for language in LANGUAGES.values()}
    best = max(counts, key=lambda language: (counts[language], language is ENGLISH))
    return best if counts[best] >= _LEAST_FUNCTION_WORDS * words.total() else UNKNOWN


def text_language(text: str, values: Iterable[str], usual: Language) -> Language:
    """The usual one, unless the text's own words show another: by its function words, or by letters that English lacks.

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

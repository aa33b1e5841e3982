"""Delexicalising a writer's text: each field whose value it spells out becomes a slot.

An English text is first put in its neutral form, so "a helmet" has the type Helmets. A fact that it still expresses in
other words, such as a flag, gets no slot and stays as it is.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import pairwise, takewhile

from sayback.records import ACT, Record
from sayback.records.agreement import Agreement, is_type
from sayback.records.fields import field_words
from sayback.records.named_patterns import flag_meaning
from sayback.records.templates import Slot, Template
from sayback.text.language import ENGLISH, Language
from sayback.text.numbers import find_quantities
from sayback.text.phrases import Phrases, is_mention
from sayback.text.words import MARK, Span, Word, keys_of, split_words

_OF_TWO = frozenset(["both", "either"])
_PLURAL_VERBS = (" are ", " have ", " come ")


def delexicalise(record: Record, text: str, language: Language) -> Template | None:
    """The text as a template, or None if its remaining words would be wrong for other values.

    >>> from sayback.records.objects import parse_json
    >>> delexicalise(parse_json({"name": "Orlo", "colour": ["Red", "Blue"]}), "Orlo comes in red or blue.", ENGLISH)
    Template(literals=['', ' comes in ', '.'], slots=['name', 'colour'])
    """
    if record.has_subjects:
        return None
    if language is ENGLISH and record:
        text = Agreement(record, None if is_type(record.facts[0].field) else record.facts[0]).neutral(text).text
    words = split_words(text)
    places = sorted(_places(record, words, language))
    edges = [0, *(edge for (first, last), _ in places for edge in (words[first].start, words[last - 1].end)), len(text)]
    slots: list[Slot] = [name for _, name in places]
    template = Template([text[start:end] for start, end in zip(edges[::2], edges[1::2], strict=True)], slots)
    is_bound = _echoes(template, record, language) or _counts_items(template, record, language)
    return None if is_bound or template.literals[:2][-1].startswith(_PLURAL_VERBS) else template


def slotted(template: Template) -> frozenset[str]:
    """The fields that have a slot in the template."""
    return frozenset(slot for slot in template.slots if isinstance(slot, str))


def copied_fields(record: Record) -> frozenset[str]:
    """The record's fields whose values a text could spell out: all but flags and the dialogue act."""
    return frozenset(fact.field for fact in record if fact.field != ACT and flag_meaning(fact) is None)


def general_template(record: Record, text: str, language: Language) -> Template | None:
    """The template, if every field but the flags has a slot, so that it holds for any values of those fields."""
    template = delexicalise(record, text, language)
    return template if template and slotted(template) == copied_fields(record) else None


def _places(record: Record, words: list[Word], language: Language) -> Iterator[tuple[Span, str]]:
    """The span of each field whose values are all spelled out together. Only the record's first field may repeat."""
    fields = copied_fields(record)
    facts = [fact for fact in record if fact.field in fields]
    counts = Counter(keys_of(fact.value) for fact in facts)
    phrases = Phrases({keys: fact for fact in facts if counts[keys := keys_of(fact.value)] == 1})
    found = [(span, f) for span, f in phrases.find([word.key for word in words]) if is_mention(words, span, f.value)]
    for number, (name, values) in enumerate(record.by_field().items()):
        spans, said = [s for s, f in found if f.field == name], [f.value for _, f in found if f.field == name]
        between = (word for one, other in pairwise(spans) for word in words[one.last : other.first])
        if number == 0 and len(values) == 1:
            yield from (
                (span, name) for span in spans if language is not ENGLISH or _fits_any(name, words, span, language)
            )
        elif sorted(said) == sorted(values) and all(_joins_items(word, language) for word in between):
            whole = Span(spans[0].first, spans[-1].last)
            if _fits_any(name, words, whole, language):
                yield whole, name


def _joins_items(word: Word, language: Language) -> bool:
    return word.key == "," or word.key == language.conjunction or (language is ENGLISH and word.key == "or")


def _fits_any(name: str, words: Sequence[Word], span: Span, language: Language) -> bool:
    """Whether any value of the field would suit the article before the span.

    After "a", or a gendered article, the head noun must agree: "a tee", but not "a leggings". Only an English type is
    made to, and so it must be the head: not "a lamps item".
    """

    def is_content(word: Word) -> bool:
        return word.shape != MARK and word.key not in language.function_words | language.prepositions

    opening = span.first - sum(1 for _ in takewhile(is_content, reversed(words[: span.first])))
    is_last = not any(map(is_content, words[span.last : span.last + 1]))
    is_amount = words[span.first].key[:1].isdigit()
    before = [word.key for word in words[max(0, opening - 2) : opening]]
    articles = {"a", "an"} if language is ENGLISH else language.articles
    is_counted = before == ["pair", "of"] or not articles.isdisjoint(before[-1:])
    if language is ENGLISH and is_type(name) and is_counted:
        return before[-1] != "of" and (is_last or words[span.last].key in language.having)
    return not (is_counted and is_last) or is_amount


def _echoes(template: Template, record: Record, language: Language) -> bool:
    """Whether the template repeats a word of a slot's value, as "this dress" does of "Lumi Dress"."""

    def stems(*strings: str) -> set[str]:
        return language.content_stems(key for each in strings for key in keys_of(each))

    fields = slotted(template)
    lasting = stems(*(field_words(f.field) for f in record), *(f.value for f in record if f.field not in fields))
    return bool(stems(*template.literals) & stems(*(f.value for f in record if f.field in fields)) - lasting)


def _counts_items(template: Template, record: Record, language: Language) -> bool:
    """Whether the template gives a list's length, as "in three sizes" and "both" do, or has a slot whose value is 1."""
    if any(own == ["1"] for name, own in record.by_field().items() if name in slotted(template)):
        return True
    lengths = {len(own) for name, own in record.by_field().items() if name in slotted(template) and own[1:]}
    said = {
        float(found.quantity.amount) for each in template.literals for found in find_quantities(each, language=language)
    }
    said |= {2 for each in template.literals if not _OF_TWO.isdisjoint(keys_of(each))}
    return not lengths.isdisjoint(said)

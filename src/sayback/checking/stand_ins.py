"""A sentence as the judge sees it: with the record's own values, or with stand-ins for them.

    Wren Hollow starts at Penny Bridge.   ->   Arden starts at Belmont.

With stand-ins (neutral dummy values), all texts that share a wording share their questions, and no value's own
meaning sways the judge.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise

from sayback.checking.sentences import Sentence
from sayback.records import Fact, Record
from sayback.records.schema import Schema
from sayback.records.statements import NAME, VALUE, Group, Statements
from sayback.records.templates import Style, splice
from sayback.text.dates import Date
from sayback.text.language import ENGLISH
from sayback.text.names import may_be_name
from sayback.text.numbers import NUMERAL
from sayback.text.values import parse_value
from sayback.text.words import MARK, keys_of

# Each name is a single token for the default judges, and carries little meaning.
NAMES = "Arden Belmont Corwin Dalton Elgin Farley Gresham Halton Irwin Jarvis Kendal Linden Marlow Norwood".split()  # noqa: SIM905


@dataclass
class View:
    """A sentence prepared for the judge, with the means to state facts with the same names and values."""

    statements: Statements
    name: str  # the record's subject
    sentence: str
    renamed: dict[Fact, Fact]  # from a fact to its stand-in, for those that have one

    def said(self, group: Group, *, loosely: bool = False) -> list[str]:
        """The group's statements, best first. `loosely` adds the learned paraphrases."""
        facts = list(dict.fromkeys(self.renamed.get(fact, fact) for fact in group))
        name, values = facts[0].subject or self.name, [fact.value for fact in facts]
        paraphrases = self.statements.learned.paraphrases.get(facts[0].field, []) if loosely else []
        return [self.statements.say(each, name, values) for each in (*self.statements.patterns(facts[0]), *paraphrases)]

    def has_a_word_for(self, group: Group) -> bool:
        """Whether the sentence shares a content word with some pattern or paraphrase of the group.

        The judge alone would accept "has a $5" as stating a price.
        """
        language, paraphrases = self.statements.language, self.statements.learned.paraphrases.get(group[0].field, [])

        def stems(text: str) -> set[str]:
            keys = keys_of(text.replace(NAME, "").replace(VALUE, ""))
            return language.content_stems(filter(str.isalpha, keys))

        wanted = map(stems, [*self.statements.patterns(group[0]), *paraphrases])
        return any(not words or not words.isdisjoint(stems(self.sentence)) for words in wanted)

    def as_premise(self, hypothesis: str) -> str:
        """The sentence as a premise for `hypothesis`, preceded by what the subject is or by its name, if needed."""
        kinds = self.statements.kinds_in(hypothesis, self.name, unless=self.sentence)
        if not kinds and self.name and self.name not in self.sentence:
            kinds = [self.statements.say(self.statements.language.topic, self.name)]
        return " ".join([*kinds, self.sentence])

    def premise_for(self, said: Sequence[str]) -> str:
        """The premise from which the sentence must follow: the statements `said`, and what the subject is."""
        kinds = self.statements.kinds_in(self.sentence, self.name, unless=" ".join(said))
        return " ".join([*kinds, *said]) or self.statements.say(self.statements.language.topic, self.name)


def as_written(text: str, sentence: Sentence, record: Record, statements: Statements) -> View:
    """View the sentence with its own values.

    Amounts and dates take the record's spelling, since the exact check has compared them already.
    """
    subject = statements.subject_of(record)
    values = {
        at: mention.value
        if mention.is_wrong or parse_value(mention.value, statements.language)
        else text[mention.start : mention.end]
        for at, mention in sentence.mentions.items()
    }
    name = subject.value if subject else "" if record.has_subjects else NAMES[0]
    return View(statements, name, _spelled(text, sentence, values, name, statements), {})


def with_stand_ins(text: str, sentence: Sentence, groups: Sequence[Group], statements: Statements) -> View:
    """View the sentence with stand-ins for the subject and, where possible, for the values of `groups`."""
    if any(group[0].subject for group in groups):
        return _of_triples(text, sentence, groups, statements)
    values: dict[int, str] = {}
    renamed: dict[Fact, Fact] = {}
    for at, mention in sentence.mentions.items():
        is_subject = any(fact.field == statements.learned.subject for fact in mention.facts)
        values[at] = NAMES[0] if is_subject and len(mention.facts) == 1 else text[mention.start : mention.end]
    dropped: set[int] = set()
    for group in groups:
        places = [at for at, mention in sentence.mentions.items() if not set(group).isdisjoint(mention.facts)]
        is_whole = [fact for at in places for fact in sentence.mentions[at].facts] == _in_order(group, sentence)
        if is_whole and _is_one_list(sentence, places, statements) and (value := stand_in(group[0], statements)):
            renamed |= dict.fromkeys(group, Fact(group[0].field, value))
            values[places[0]] = value
            dropped.update(range(places[0] + 1, places[-1] + 1))
    return View(statements, NAMES[0], _spelled(text, sentence, values, NAMES[0], statements, dropped), renamed)


def _in_order(group: Group, sentence: Sentence) -> list[Fact]:
    """The group's facts in the order of their mentions, with unmentioned ones last."""
    order = [fact for mention in sentence.mentions.values() for fact in mention.facts]
    return sorted(group, key=lambda fact: order.index(fact) if fact in order else len(order))


def _is_one_list(sentence: Sentence, places: Sequence[int], statements: Statements) -> bool:
    between = (word for first, second in pairwise(places) for word in sentence.words[first + 1 : second])
    return all(word.shape == MARK or word.key == statements.language.conjunction for word in between)


def _of_triples(text: str, sentence: Sentence, groups: Sequence[Group], statements: Statements) -> View:
    entities = [each.value for each in sentence.mentions.values()]
    entities += [entity for (fact,) in groups for entity in (fact.subject or "", fact.value)]
    names = {entity: _like(entity, number, statements) for number, entity in enumerate(dict.fromkeys(entities))}
    if len({*names.values()}) < len(names):
        names = {entity: entity for entity in names}
    renamed = {fact: Fact(fact.field, names[fact.value], names[fact.subject or ""]) for (fact,) in groups}
    values = {at: names[mention.value] for at, mention in sentence.mentions.items()}
    absent = [names[fact.subject or ""] for (fact,) in groups if fact.subject not in entities[: len(values)]]
    name = absent[0] if len({*absent}) == 1 else ""
    return View(statements, name, _spelled(text, sentence, values, name, statements), renamed)


@lru_cache(maxsize=1 << 12)
def stand_in(fact: Fact, statements: Statements) -> str | None:
    """The dummy value that replaces the fact's value for the judge, or None if the real value must stay."""
    field, schema = statements.field(fact.field), statements.schema
    if field.is_copied:
        place = list(schema).index(fact.field) if fact.field in schema else len(schema)
        return _like(fact.value, 1 + place % (len(NAMES) - 1), statements, is_name=field.kind == "open")
    own = statements.learned.by_value.get(fact.field, {})
    if (
        fact.value in own
        or fact.field in statements.given
        or (_shape(fact.value) == "word" and _shares_values(fact.field, schema))
    ):
        return None  # "It is cheap" states a price, but "It is high" does not
    return next((value for value in field.values if value not in own and _shape(value) == _shape(fact.value)), None)


def _like(value: str, number: int, statements: Statements, *, is_name: bool = False) -> str:
    """A dummy of the value's type: a name, a date, or an amount in the same unit. `number` selects which one."""
    parsed = parse_value(value, statements.language)
    if isinstance(parsed, Date):
        return f"19{50 + number % 50}-03-{10 + number % 18}"
    if parsed and not (parsed.upper or parsed.out_of):
        amount = str(1950 + number) if re.fullmatch("[12][0-9]{3}", value) else str(12 + 7 * number)
        return re.sub(NUMERAL, "1" if parsed.amount == 1 else amount, value, count=1)
    return NAMES[number % len(NAMES)] if (is_name or may_be_name(value)) and not parsed else value


def _shape(value: str) -> str:
    return "amount" if re.search("[0-9]", value) else "name" if may_be_name(value) else "word"


def _shares_values(name: str, schema: Schema) -> bool:
    own = set(schema[name].values)
    return any(
        other != name and field.kind == "closed" and own.intersection(field.values) for other, field in schema.items()
    )


def _spelled(
    text: str,
    sentence: Sentence,
    values: dict[int, str],
    name: str,
    statements: Statements,
    dropped: set[int] | None = None,
) -> str:
    """Rebuild the sentence with `values` at their word indices, and with `name` in place of the subject's pronoun.

    Words that are set aside or `dropped` are left out.
    """
    language, literals, filled = statements.language, [""], list[str]()
    pronoun = language.pronoun.casefold() if name and not any(name in value for value in values.values()) else ""
    end = sentence.start
    for at, word in enumerate(sentence.words):
        if at not in sentence.set_aside and at not in (dropped or ()):
            literals[-1] += " " if word.start > end and (filled or literals[0]) else ""
            if at in values or word.key == pronoun:
                filled.append(values.get(at, name))
                literals.append("")
                pronoun = pronoun if at in values else ""
            else:
                literals[-1] += text[word.start : word.end] or word.key
        end = word.end
    return splice(literals, filled, Style(english=language is ENGLISH))

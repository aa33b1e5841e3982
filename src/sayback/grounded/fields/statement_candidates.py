"""Candidate statements: patterns taken from training sentences that state exactly one fact and nothing else."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from sayback.grounded.wordings import Wording, is_fragment
from sayback.records import Fact
from sayback.records.named_patterns import NAME, VALUE
from sayback.records.statements import Statements
from sayback.records.templates import Slot
from sayback.text import english
from sayback.text.cues import find_cues
from sayback.text.language import ENGLISH
from sayback.text.words import DIGITS, MARK, SLOT, split_words

_NOUNS = 0.25  # a field's values count as nouns if they head an introduction in over this share of its mentions
_LONGEST = 12  # words


@dataclass
class Candidates:
    """How often each pattern was seen."""

    by_field: dict[str, Counter[str]] = field(default_factory=dict)  # with a slot for the value
    by_fact: dict[Fact, Counter[str]] = field(default_factory=dict)  # of a worded fact, with or without that slot
    kinds: Counter[str] = field(default_factory=Counter)  # "{name} is a walk."
    sentences: int = 0
    introductions: int = 0  # sentences of the form "{name} is a ...", whether the noun is a kind or a value

    def add(self, slot: Slot, pattern: str, count: int, statements: Statements) -> None:
        if _is_plain(pattern, statements, slot):
            if VALUE in pattern:
                self.by_field.setdefault(slot if isinstance(slot, str) else slot.field, Counter())[pattern] += count
            if isinstance(slot, Fact):
                self.by_fact.setdefault(slot, Counter())[pattern] += count


def find_candidates(wordings: Iterable[Wording], statements: Statements) -> Candidates:
    """Count the candidate patterns in the training sentences. `statements` gives the language and the subject."""
    found, mentions, heads = Candidates(), Counter[str](), Counter[tuple[Fact, str]]()
    for wording, count in Counter(wordings).items():
        found.sentences += count
        if is_fragment(wording, statements):
            continue
        text, slots = _with_name(wording, statements)
        facts = [*slots, *wording.worded]
        mentions.update({slot.field: count for slot in slots if isinstance(slot, Fact)})
        patterns = [(facts[0], text)] if len(facts) == 1 else []
        if introduction := _introduction(text, statements):
            found.introductions += count
            opening, modifiers, noun, rest = introduction
            if noun == SLOT and isinstance(head := slots[modifiers.count(SLOT)], Fact):
                heads[head, f"{opening} {SLOT}."] += count
            elif noun != SLOT and _is_plain(kind := f"{_with_article(opening, noun, statements)} {noun}.", statements):
                found.kinds[kind] += count
                if len(facts) > 1 and not wording.worded:  # "X is a 1920 comedy film starring Y." has three statements
                    own = slots[: modifiers.count(SLOT)]
                    patterns += [(slot, f"{opening} {SLOT} {noun}.") for slot in own]
                    if rest.count(SLOT) == 1:
                        patterns.append((slots[-1], kind[:-1] + rest))
        for slot, pattern in patterns:
            found.add(slot, pattern.replace(SLOT, VALUE), count, statements)
    # "X is a cheap pub near Y." says that X is a pub, if that field's values are often such nouns.
    for (fact, pattern), count in heads.items():
        if sum(n for (other, _), n in heads.items() if other.field == fact.field) > _NOUNS * mentions[fact.field]:
            found.add(fact, pattern.replace(SLOT, VALUE), count, statements)
    return found


def _with_name(wording: Wording, statements: Statements) -> tuple[str, list[Slot]]:
    """The sentence with `NAME` for its subject or for a pronoun that opens it, and its other slots."""
    text, *rest = wording.text.split(SLOT)
    for slot, literal in zip(wording.slots, rest, strict=True):
        text += (NAME if slot == statements.learned.subject else SLOT) + literal
    if (pronoun := statements.language.pronoun) and NAME not in text:
        text = re.sub(f"(?i)^{pronoun} ", f"{NAME} ", text)
    if statements.language is ENGLISH:
        text = re.sub(f"\\b([Aa])n {SLOT}", f"\\1 {SLOT}", text)
    return text[:1].upper() + text[1:], [slot for slot in wording.slots if slot != statements.learned.subject]


def _introduction(text: str, statements: Statements) -> tuple[str, str, str, str] | None:
    """Split "{name} is a long walk by the sea." into opening, modifiers, head noun and the rest."""
    language = statements.language
    copula, article = "|".join(sorted(language.copulas)), "|".join(sorted(language.articles))
    found = re.match(rf"((?:\S+ )?\{{name\}} (?:{copula}){f' (?:{article})' if article else ''}) ", text)
    if not found:
        return None
    words = list(_noun_phrase(text[found.end() :], statements))
    if not words:
        return None
    return (
        found[1],
        text[found.end() : found.end() + words[-1].start()],
        words[-1][0],
        text[found.end() + words[-1].end() :],
    )


def _noun_phrase(text: str, statements: Statements) -> Iterator[re.Match[str]]:
    language, last = statements.language, ""
    for word in re.finditer(f"{SLOT}|[\\w-]+|[^\\w\\s]", text):
        joins_modifiers = (
            last == SLOT and word[0] in (",", language.conjunction) and text[word.end() :].startswith(f" {SLOT}")
        )
        is_participle = (
            language is ENGLISH and last and (word[0].endswith(("ing", "ed")) or word[0] in language.participles)
        )
        is_end = word[0] in language.function_words | language.prepositions or not (
            word[0] == SLOT or word[0][0].isalnum()
        )
        if (is_end or is_participle) and not joins_modifiers:
            return
        last = word[0]
        yield word


def _with_article(opening: str, noun: str, statements: Statements) -> str:
    return f"{opening.rpartition(' ')[0]} {english.article(noun)}" if statements.language is ENGLISH else opening


def _is_plain(pattern: str, statements: Statements, slot: Slot | None = None) -> bool:
    """Whether a pattern is a short, complete sentence that could serve as a statement.

    It may have no name, number, hedge, praise or address to the reader, and no negation unless it is for a flag. For a
    copied value it needs a content word that gives the value's role: "{name} is {value}" will not do.
    """
    language = statements.language
    words = split_words(pattern.replace(NAME, "x").replace(VALUE, "x"))
    name = slot.field if isinstance(slot, Fact) else slot or ""
    allowed = {"past", *(("negator",) if statements.field(name).kind == "flag" else ())}
    own = f"{name} {slot.value if isinstance(slot, Fact) else ''}".casefold()
    foreign = [word for word in words[1:] if word.is_capitalised and not language.capitalises_nouns]
    return (
        pattern.endswith(".")
        and 1 < sum(word.shape != MARK for word in words) <= _LONGEST
        and pattern.count(NAME) <= 1
        and not any(word.key not in own for word in [*foreign, *(word for word in words if word.shape == DIGITS)])
        and not any(word.key in language.persons | language.gendered | language.connectives for word in words)
        and all(
            kind in allowed or words[span.first].key in own.replace("_", " ").split()
            for span, kind in find_cues(words, language)
        )
        and (isinstance(slot, Fact) or any(word.key not in language.function_words and word.key[1:] for word in words))
    )

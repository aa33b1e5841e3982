"""The phrasebook: the wordings that passed every check in training, each with the values that it passed with.

    It serves [Thai | Indian | French] food near {near}.

The generator writes within the phrasebook where it can. Such a text states each fact once, in sentences that are known
to be verified, so its verdict is put together from theirs. A text with an unusual value is checked like any other.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property, lru_cache, partial
from typing import Any, NamedTuple

from sayback.checking.verdict import Checker, Evidence, Verdict
from sayback.grounded.stand_ins import NAMES, stand_in
from sayback.grounded.uses import Use, uses_in
from sayback.grounded.wordings import begins_with
from sayback.grounded.writer import MODEL, Generator, Source
from sayback.networks.search.grammar import Grammar, Parse, TrieNode
from sayback.networks.tokens.slots import SlotVocabulary
from sayback.records import Fact, Record
from sayback.records.statements import Statements
from sayback.records.templates import Slot, Template, splice_with_starts
from sayback.text.language import ENGLISH
from sayback.writing.loop import Attempt

# Log-probability that a greedy text may lose by keeping to the phrasebook. Tuned on E2E's development set.
_SMALL_REGRET = 0.3  # above this, a beam is tried
_MOST_REGRET = 8.0  # above this, the text is not used even if the beam finds none
_BEAM = 3
# A value that can neither end a sentence nor run into the words around it.
_ORDINARY = re.compile(r"[^\w\s]?\w+(?:(?:[ '’/-]| & |(?<=\d)[.,](?=\d))\w+)*")
_WORD = re.compile(r"\w+")

Span = list[int]  # its start and its end, each as the number of one of a sentence's `edges` and an offset from that
Values = dict[str, list[str]]  # by field


class Entry(NamedTuple):
    """One wording. It is plain JSON."""

    parts: list[list[list[int]]]  # as a `Grammar` takes a phrase
    forms: list[str]  # the `form_of` each copied slot's values
    spans: list[dict[str, Span]]  # for each slot, where its evidence lies: by the value, or under "" for a copied one
    margin: float  # of its verdict


class Filled(NamedTuple):
    """A sentence with its slots filled. `edges` are 0, and then the start and the end of each slot."""

    text: str
    edges: list[int]


@dataclass
class Phrasebook:
    """`checks` identifies the checks and the statements under which the entries passed."""

    openers: list[Entry] = field(default_factory=list)  # first sentences
    others: list[Entry] = field(default_factory=list)
    checks: str = ""
    _grammar: Grammar | None = field(default=None, init=False, compare=False)
    _without: dict[frozenset[str], "Phrasebook"] = field(default_factory=dict, init=False, compare=False)

    @cached_property
    def entries(self) -> list[Entry]:
        return self.openers + self.others

    def grammar(self, slots: SlotVocabulary, subject: str | None) -> Grammar:
        """The entries as a grammar, in which only the `subject` field may come twice."""
        if self._grammar is None:
            phrases = [entry.parts for entry in self.entries]
            self._grammar = Grammar(
                phrases, len(self.openers), slots.in_text, [slots.id_of(subject)] if subject else []
            )
        return self._grammar

    def without(self, keys: frozenset[str], slots: SlotVocabulary, statements: Statements) -> "Phrasebook":
        """The phrasebook without the wordings that have these keys. The last result is kept, with its grammar."""

        def is_kept(entry: Entry) -> bool:
            tokens = [token for part in entry.parts for token in part[0]]
            return use_of(entry, tokens, slots, statements).key not in keys

        if keys and keys not in self._without:
            openers, others = (list(filter(is_kept, entries)) for entries in (self.openers, self.others))
            self._without = {keys: Phrasebook(openers, others, self.checks)}
        return self._without.get(keys, self)

    def to_json(self) -> list[Any]:
        return [self.openers, self.others, self.checks]

    @classmethod
    def from_json(cls, openers: Sequence[Any] = (), others: Sequence[Any] = (), checks: str = "") -> "Phrasebook":
        return cls([Entry(*each) for each in openers], [Entry(*each) for each in others], checks)


def form_of(name: str, values: Sequence[str], statements: Statements) -> str:
    """All that the checks can tell of a copied field's values: their stand-ins, their letter case and their number."""
    is_subject = name == statements.learned.subject
    forms = {
        f"{'' if is_subject else stand_in(Fact(name, value), statements)}|{value[0].isupper():d}{value[0].islower():d}"
        for value in values
    }
    return "|".join([*sorted(forms), str(min(len(values), 2))])


def fill_sentence(sentence: Template, values: Values, statements: Statements) -> Filled:
    copied = [statements.style.join(values[slot]) if isinstance(slot, str) else "" for slot in sentence.slots]
    text, starts = splice_with_starts(sentence.literals, copied, statements.style)
    edges = [0]
    for slot, value, start, literal in zip(sentence.slots, copied, starts, sentence.literals[1:], strict=True):
        spelled = value if isinstance(slot, str) else slot.value if begins_with(literal, slot.value) else ""
        edges += [start, start + len(spelled)]
    return Filled(text, edges)


def span_key(slot: Slot) -> str:
    """The key of a slot's evidence in an entry's `spans`."""
    return "" if isinstance(slot, str) else slot.value


def evidence_in(
    sentence: Template, filled: Filled, spans: Sequence[dict[str, Span]], values: Values, offset: int
) -> Iterator[Evidence]:
    """The evidence for each slot's facts, in a sentence that starts at `offset`. A list's items are searched for."""
    for slot, own in zip(sentence.slots, spans, strict=True):
        first, before, last, after = own[span_key(slot)]
        start, end = filled.edges[first] + before, filled.edges[last] + after
        name, stated = (slot, values[slot]) if isinstance(slot, str) else (slot.field, [slot.value])
        for value in stated:
            if stated[1:]:
                end = (start := filled.text.find(value, start)) + len(value)
            yield Evidence(field=name, value=value, start=offset + start, end=offset + end)
            start = end


def use_of(entry: Entry, tokens: list[int], slots: SlotVocabulary, statements: Statements) -> Use:
    """An entry's sentence for one choice of its `tokens`, with the stand-ins that the entry names."""
    sentence = slots.decode_template(tokens)
    copied = [slot for slot in sentence.slots if isinstance(slot, str)]
    values = {slot: [form.partition("|")[0] or NAMES[0]] for slot, form in zip(copied, entry.forms, strict=True)}
    filled, subject = fill_sentence(sentence, values, statements), statements.learned.subject
    use, *_ = uses_in(filled.text, list(evidence_in(sentence, filled, entry.spans, values, 0)), statements)
    return use._replace(facts=tuple(dict.fromkeys([Fact(subject, NAMES[0]), *use.facts]))) if subject else use


class PhrasebookWriter:
    """A `Writer` that keeps to the phrasebook, and a `Checker` that knows the verdicts of its texts.

    It passes any other text on to `checker`, and its own too unless the phrasebook `is_current`.
    """

    name, tries = MODEL, 1

    def __init__(self, book: Phrasebook, generator: Generator, checker: Checker, *, is_current: bool) -> None:
        self._book, self._generator, self._checker, self._is_current = book, generator, checker, is_current
        self._verdicts: dict[tuple[Record, str], Verdict] = {}

    @property
    def signature(self) -> str:
        return self._checker.signature

    def propose(self, records: Sequence[Record], attempts: Sequence[Sequence[Attempt]]) -> list[list[str]]:
        """Greedy search, and then a beam where keeping to the phrasebook cost the greedy text much log-probability."""
        parses = self._generator.search_each(records, self._search, 1)
        return [[self._text(nodes, record)] if nodes else [] for record, nodes in zip(records, parses, strict=True)]

    def check(self, records: Sequence[Record], texts: Sequence[str]) -> list[Verdict]:
        found = map(self._verdicts.get, zip(records, texts, strict=True))
        known = {at: verdict for at, verdict in enumerate(found) if verdict}
        if rest := [at for at in range(len(texts)) if at not in known]:
            verdicts = self._checker.check([records[at] for at in rest], [texts[at] for at in rest])
            known |= zip(rest, verdicts, strict=True)
        return [known[at] for at in range(len(texts))]

    def _search(self, sources: list[Source]) -> list[list[TrieNode]]:
        network, bounds, statements = self._generator.network, self._generator.bounds, self._generator.statements
        grammar = self._book.grammar(self._generator.slots, statements.learned.subject)
        found: dict[Source, Parse] = {}
        for search in (
            partial(grammar.greedy, most_regret=_SMALL_REGRET),
            partial(grammar.beam, width=_BEAM, length_penalty=self._generator.search.length_penalty),
            partial(grammar.greedy, most_regret=_MOST_REGRET, safe=True),
        ):
            if due := [source for source in sources if not found.get(source)]:
                found.update(zip(due, search(network, due, bounds), strict=True))
        return [list(found[source]) for source in sources]

    def _text(self, nodes: Sequence[TrieNode], record: Record) -> str:
        """Fill the sentences that end at `nodes`. If each is an entry with its values' forms, keep the verdict too."""
        values, statements = record.by_field(), self._generator.statements
        sentences = [_template(node.ids, self._generator.slots) for node in nodes]
        filled = [fill_sentence(sentence, values, statements) for sentence in sentences]
        text = " ".join(each.text for each in filled)
        if not (self._is_current and are_ordinary(sentences, values, text)):
            return text
        evidence, margin, offset = dict[tuple[str, str], Evidence](), 1.0, 0
        for node, sentence, own in zip(nodes, sentences, filled, strict=True):
            forms = [form_of(slot, values[slot], statements) for slot in sentence.slots if isinstance(slot, str)]
            entries = (self._book.entries[at] for at in node.ended)
            if (entry := next((each for each in entries if each.forms == forms), None)) is None:
                return text
            for found in evidence_in(sentence, own, entry.spans, values, offset):
                evidence.setdefault((found.field, found.value), found)
            margin, offset = min(margin, entry.margin), offset + len(own.text) + 1
        if len(evidence) == len(record):
            in_order = sorted(evidence.values(), key=lambda each: each.start)
            self._verdicts[record, text] = Verdict([], in_order, margin, is_judged=True)
        return text


@lru_cache(maxsize=1 << 14)
def _template(ids: tuple[int, ...], slots: SlotVocabulary) -> Template:
    return slots.decode_template(ids)


def are_ordinary(sentences: Sequence[Template], values: Values, text: str) -> bool:
    """Whether the copied values of a text's sentences leave the checks to see the wordings alone.

    Such a value is in the text just where its slots are, and has no word that filling would drop from beside a slot.
    """
    copied = [slot for sentence in sentences for slot in sentence.slots if isinstance(slot, str)]
    folded = text.casefold()
    for literals, slots in sentences:
        for slot, before, after in zip(slots, literals, literals[1:], strict=False):
            for value in values[slot] if isinstance(slot, str) else ():
                is_alone = folded.count(value.casefold()) == text.count(value) == copied.count(str(slot))
                is_doubled = " " in value and not _beside(before, after).isdisjoint(value.casefold().split())
                if is_doubled or not (is_alone and _ORDINARY.fullmatch(value)):
                    return False
    return True


@lru_cache(maxsize=1 << 12)
def _beside(before: str, after: str) -> frozenset[str]:
    """The words on either side of a slot, but for an article."""
    return frozenset((*_WORD.findall(before.casefold())[-1:], *_WORD.findall(after.casefold())[:1])) - ENGLISH.articles

"""Learning the phrasebook: each wording of the generator's verified texts is checked alone, with each value in turn."""

from bisect import bisect_right
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from sayback.checking.verdict import Verdict
from sayback.grounded.phrasebook import (
    Entry,
    Filled,
    Phrasebook,
    Span,
    are_ordinary,
    evidence_in,
    fill_sentence,
    form_of,
    span_key,
)
from sayback.grounded.stand_ins import stand_in
from sayback.grounded.system import GroundedSystem
from sayback.grounded.training.generator import Example
from sayback.grounded.wordings import begins_with, split_template, wording_keys
from sayback.records import ACT, Fact, Record
from sayback.records.templates import Template
from sayback.settings import BATCH_SIZE
from sayback.text.sentences import sentence_gaps

_MOST_TRIALS = 10_000  # of other values. The commonest wordings have theirs first


class _Passed(NamedTuple):
    """A sentence that passed, and where each slot's evidence lay."""

    sentence: Template
    spans: list[Span]
    margin: float


def learn_phrasebook(system: GroundedSystem, texts: Sequence[Example]) -> Phrasebook:
    """Make a phrasebook from the templates of verified texts. A text with a dialogue act must be checked whole."""
    statements, examples, counts = system.statements, dict[tuple[object, ...], Example](), Counter[tuple[object, ...]]()
    subject = statements.learned.subject
    for record, template in texts:
        sentences, values = list(split_template(template)), record.by_field()
        if ACT in system.schema or (subject and subject not in sentences[0].slots):
            continue
        text = " ".join(fill_sentence(sentence, values, statements).text for sentence in sentences)
        is_split_alike = len(sentence_gaps(text)) + 1 == len(sentences)  # unlike after "ca."
        if not (is_split_alike and are_ordinary(sentences, values, text)):
            continue
        for number, sentence in enumerate(sentences):
            if set(sentence.slots) - {subject} or not number:
                forms = (form_of(slot, values[slot], statements) for slot in sentence.slots if isinstance(slot, str))
                key = not number, *wording_keys(sentence, statements), *forms
                examples.setdefault(key, Example(record, sentence))
                counts[key] += 1
    book, trials = Phrasebook(checks=system.checks), 0
    keys = [key for key, _ in counts.most_common()]
    tried: list[list[Example]] = []
    for key in keys:
        others = list(_with_other_values(examples[key], system)) if trials < _MOST_TRIALS else []
        tried.append([examples[key], *others])
        trials += len(others)
    outcomes = iter(_check_alone([example for own in tried for example in own], system))
    for key, own in zip(keys, tried, strict=True):
        first, *more = [next(outcomes) for _ in own]
        if first and (entry := _entry(own[0].record, first, list(filter(None, more)), system)):
            (book.openers if key[0] else book.others).append(entry)
    return book


def _with_other_values(example: Example, system: GroundedSystem) -> Iterator[Example]:
    """The sentence with each other value that has the same stand-in, so that the judge's answers hold for it too."""
    (literals, slots), statements = example.template, system.statements
    for at, slot in enumerate(slots):
        if isinstance(slot, Fact) and begins_with(literals[at + 1], slot.value) and stand_in(slot, statements):
            for value in system.schema[slot.field].values:
                other = Fact(slot.field, value)
                if other not in slots and value and stand_in(other, statements) == stand_in(slot, statements):
                    literal = value + literals[at + 1][len(slot.value) :]
                    changed = Template([*literals[: at + 1], literal, *literals[at + 2 :]], list(slots))
                    changed.slots[at] = other
                    if system.slots.can_spell(changed):
                        yield example._replace(template=changed)


def _check_alone(examples: Sequence[Example], system: GroundedSystem) -> list[_Passed | None]:
    """Check each sentence strictly as a text of its own, after its subject's name if it lacks that."""
    statements, records, fills, headings = system.statements, list[Record](), list[Filled](), list[str]()
    for record, sentence in examples:
        subject = statements.subject_of(record)
        copied = [fact for fact in record if fact.field in sentence.slots or fact == subject]
        records.append(Record((*copied, *(slot for slot in sentence.slots if isinstance(slot, Fact)))))
        fills.append(fill_sentence(sentence, record.by_field(), statements))
        headings.append(statements.introduction(record, sentence.slots))
    texts = [heading + filled.text for heading, filled in zip(headings, fills, strict=True)]
    verdicts = system.wording_checker(BATCH_SIZE).check(records, texts)
    return list(map(_passed, examples, fills, verdicts, map(len, headings)))


def _passed(example: Example, filled: Filled, verdict: Verdict, offset: int) -> _Passed | None:
    """None if the sentence failed, or if its evidence cannot be found again from its slots."""
    if verdict.problems:
        return None
    (record, sentence), spans = example, []
    for number, slot in enumerate(sentence.slots):
        own = [each for each in verdict.evidence if slot in (each.field, each.fact)]
        is_first = slot not in sentence.slots[:number]
        if not own or own[0].start < offset:
            return None
        places = (own[0].start - offset, own[-1].end - offset) if is_first else filled.edges[2 * number + 1 :][:2]
        edges = [bisect_right(filled.edges, place) - 1 for place in places]
        spans.append([edges[0], places[0] - filled.edges[edges[0]], edges[1], places[1] - filled.edges[edges[1]]])
    keyed = [{span_key(slot): span} for slot, span in zip(sentence.slots, spans, strict=True)]
    rebuilt = set(evidence_in(sentence, filled, keyed, record.by_field(), offset))
    is_same = all(each in rebuilt for each in verdict.evidence if each.start >= offset)
    return _Passed(sentence, spans, verdict.margin) if is_same else None


def _entry(record: Record, first: _Passed, more: list[_Passed], system: GroundedSystem) -> Entry | None:
    """Merge a sentence with its variants, each of which has another value in one slot."""
    statements, slots, values = system.statements, first.sentence.slots, record.by_field()
    if not system.slots.can_spell(first.sentence):
        return None
    runs = _runs(first.sentence, system)
    parts = [[run] for run in runs]
    spans = [{span_key(slot): span} for slot, span in zip(slots, first.spans, strict=True)]
    for other in more:
        (at,) = (at for at, slot in enumerate(other.sentence.slots) if slot != slots[at])
        own = _runs(other.sentence, system)
        is_alike = all(own[n] == runs[n] for n in range(len(runs)) if n != 2 * at + 1)
        if is_alike and all(other.spans[n] == first.spans[n] for n in range(len(slots)) if n != at):
            parts[2 * at + 1].append(own[2 * at + 1])
            spans[at][span_key(other.sentence.slots[at])] = other.spans[at]
    articles = [system.slots.spell(" a"), system.slots.spell(" an")] if _has_articles(system) else []
    merged: list[list[list[int]]] = []
    for number, part in enumerate(parts):
        leads = number + 1 < len(parts) and len(parts[number + 1]) > 1  # to a choice of values
        if article := next((each for each in articles if leads and part[0][-len(each) :] == each), None):
            merged += [[part[0][: -len(article)]], articles]
        else:
            merged.append(part)
    forms = [form_of(slot, values[slot], statements) for slot in slots if isinstance(slot, str)]
    return Entry([part for part in merged if part[0]], forms, spans, first.margin)


def _has_articles(system: GroundedSystem) -> bool:
    return system.style.english and system.slots.can_spell(Template(["a an"], []))


def _runs(sentence: Template, system: GroundedSystem) -> list[list[int]]:
    """The sentence's tokens in runs: those before the first slot, that slot's with its spelling, and so on."""
    runs: list[list[int]] = [[]]
    for token in system.slots.encode_template(sentence)[:-1]:
        if token in system.slots.in_text:
            runs += [[token], []]
        else:
            runs[-1].append(token)
    for at, slot in enumerate(sentence.slots):
        literal, following = sentence.literals[at + 1], runs[2 * at + 2]
        if isinstance(slot, Fact) and begins_with(literal, slot.value):
            for count in range(1, len(following) + 1):
                if system.slots.decode_template(following[:count]).literals == [literal[: len(slot.value)]]:
                    runs[2 * at + 1 : 2 * at + 3] = runs[2 * at + 1] + following[:count], following[count:]
                    break
    return runs

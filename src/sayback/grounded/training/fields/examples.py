"""The generator's training examples: each text, cut down to what the reader can explain, with the facts found there."""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import groupby, pairwise, product
from typing import NamedTuple

from sayback import limits
from sayback.grounded.fields.lexicon import Detection, Scan
from sayback.grounded.fields.reader import EvidenceReader
from sayback.grounded.training.generator import Example
from sayback.records import ACT, Fact, Record
from sayback.records.schema import Schema
from sayback.records.templates import Slot, Style, Template
from sayback.text.english import singular
from sayback.text.language import ENGLISH, LANGUAGES, Language
from sayback.text.numbers import find_quantities
from sayback.text.sentences import SHORT_TEXT, sentences
from sayback.text.words import LOWER, MARK, Span

PLENTY = 6000  # with this many texts or examples, no uncut texts or swapped values are added as augmentation
_ENOUGH_WHOLE = 0.3  # if this share of the texts is usable as it is, sentences are kept or dropped whole
_REACH = 4  # extra words that a cut may remove on each side of an unexplained span
_COPULAS = frozenset(word for language in LANGUAGES.values() for word in language.copulas)
_LONGEST_JOINER = 2  # words between the items of a list


class GeneratorExamples(NamedTuple):
    plain: list[Example]
    wordy: list[Example]  # uncut texts that say more than their facts, to teach grammar when data is scarce
    left_out: Counter[str]  # texts, by the reason


def prepare_examples(reader: EvidenceReader, texts: Sequence[str], scans: Sequence[Scan]) -> GeneratorExamples:
    """Delexicalise each text by its scan, after removing the sentences or phrases that no fact explains."""
    unexplained = [reader.lexicon.unexplained(scan) for scan in scans]
    whole = (
        not (spans and reader.lexicon.unexplained(s.stating())) for s, spans in zip(scans, unexplained, strict=True)
    )
    mostly_whole = sum(whole) >= _ENOUGH_WHOLE * len(scans)
    trigrams = Counter() if mostly_whole else Counter(gram for scan in scans for gram in _trigrams(_keys(scan)))
    openers = _openers(scans)
    examples = GeneratorExamples([], [], Counter())
    for text, scan, spans in zip(texts, scans, unexplained, strict=True):
        kept = _kept(reader, scan, spans, trigrams)
        is_tidy = _is_tidy(scan, openers, kept)
        if len(scan.words) > limits.WORDS:
            examples.left_out[f"more than {limits.WORDS:,} words"] += 1
        elif not scan.detections:
            examples.left_out["no fact that the reader finds"] += 1
        elif not kept:
            examples.left_out["words in the opening sentence that no fact explains"] += 1
        elif not is_tidy:
            examples.left_out["a missing capital or full stop"] += 1
        elif example := _example(reader, text, scan, kept):
            examples.plain.extend(example)
        else:
            examples.left_out["a field stated twice"] += 1
        everything = set(range(len(scan.words)))
        if (
            spans
            and mostly_whole
            and len(texts) < PLENTY
            and len(everything) <= SHORT_TEXT
            and _is_tidy(scan, openers, everything)
        ):
            examples.wordy.extend(_example(reader, text, scan, everything))
    return examples


def _example(reader: EvidenceReader, text: str, scan: Scan, kept: set[int]) -> list[Example]:
    """A list of one example made from the `kept` words, or an empty list if they give no consistent record."""
    detections = [s for s in scan.detections if s.at in kept or s.fact.field == ACT]
    if not (kept and _is_consistent(reader, detections)):
        return []
    template = _template(reader, text, scan, sorted(kept))
    listed = [name for name in template.slots if isinstance(name, str) and reader.schema[name].is_list]
    record = Record(tuple(dict.fromkeys(detection.fact for detection in detections)))
    return [Example(record, template)] if len(listed) == len(set(listed)) else []


def learn_style(schema: Schema, texts: Sequence[str], scans: Sequence[Scan], language: Language) -> Style:
    """Learn how the texts join list items, which nouns follow amounts, and whether they use capitals."""
    gaps: dict[str, Counter[str]] = {"between": Counter(), "before_last": Counter(), "between_two": Counter()}
    for text, scan in zip(texts, scans, strict=True):
        for run in (run for run in _runs(scan) if schema[run[0].fact.field].is_list):
            found = [text[scan.words[a.at].end : scan.words[b.at].start] for a, b in pairwise(run)]
            gaps["between"].update(found[:-1])
            gaps["before_last" if len(found) > 1 else "between_two"].update(found[-1:])
    usual = {name: counts.most_common(1)[0][0] for name, counts in gaps.items() if counts}
    following = (
        word.key
        for words, detections, _ in scans
        for each in detections
        if schema[each.fact.field].kind == "number" and not schema[each.fact.field].units
        for word in words[each.at + 1 : each.at + 2]
    )
    counted = {singular(key) for key in following if singular(key) != key and key not in language.function_words}
    return Style(
        **usual,
        english=language is ENGLISH,
        counted=sorted(counted),
        lacks_capitals=2 * sum(map(str.islower, texts)) > len(texts),
    )


def _kept(reader: EvidenceReader, scan: Scan, unexplained: list[Span], trigrams: Counter[tuple[str, ...]]) -> set[int]:
    """The indices of the words to keep.

    If the first sentence with a fact is dropped, so is the whole text: later sentences refer back to it.
    """
    kept: set[int] = set()
    stated: set[Fact] = set()
    has_act = any(detection.fact.field == ACT for detection in scan.detections)
    for first, last in sentences(scan.words):
        here = [s for s in scan.detections if first <= s.at < last and s.fact.field != ACT]
        spans = [span for span in unexplained if span.first < last and first < span.last]
        places = set(range(first, last))
        if spans:
            news = {s.fact for s in here} - stated
            places = _cut(reader, scan, Span(first, last), spans, here, trigrams) if news and trigrams else set()
        if any(s.fact in stated and not reader.schema[s.fact.field].is_name for s in here):
            places = set()  # as in a summary below the prose
        if not (places or kept) and (here or has_act):
            break
        kept |= places
        stated |= {s.fact for s in here if s.at in places}
    return kept


def _cut(
    reader: EvidenceReader,
    scan: Scan,
    sentence: Span,
    spans: list[Span],
    detections: list[Detection],
    trigrams: Counter[tuple[str, ...]],
) -> set[int]:
    """The word indices of a sentence without its unexplained `spans`, or none if a span cannot be cut cleanly.

    Each cut is widened so that the trigrams across the join are as common as possible in the training texts.
    """
    keys = _keys(scan)
    needed = {index for detection in detections for index in range(*reader.lexicon.wording(scan, detection))}
    needed |= {index for index in range(*sentence) if keys[index] in _COPULAS}  # or a fragment is left
    places = list(range(*sentence))
    for span in spans:
        inside = [position for position, index in enumerate(places) if span.first <= index < span.last]
        if not inside:
            continue
        options = []
        for left, right in product(range(_REACH + 1), repeat=2):
            first, last = inside[0] - left, inside[-1] + 1 + right
            if first > 0 and last < len(places) and needed.isdisjoint(places[first:last]):
                join = [keys[index] for index in (*places[max(0, first - 2) : first], *places[last : last + 2])]
                seen = min((trigrams[gram] for gram in _trigrams(join)), default=0)
                if seen > 1:
                    options.append((math.log(seen) - 0.2 * (left + right), first, last))
        if not options:
            return set()
        _, first, last = max(options)
        del places[first:last]
    return set(places)


def _openers(scans: Sequence[Scan]) -> set[str]:
    """The words that are capitalised only because they begin a sentence."""
    capitalised = Counter(word.key for scan in scans for word in scan.words if word.is_capitalised)
    opening = Counter(scan.words[first].key for scan in scans for first, _ in sentences(scan.words))
    return {key for key, count in capitalised.items() if opening[key] > 0.8 * count > 10}


def _is_tidy(scan: Scan, openers: set[str], kept: set[int]) -> bool:
    """Whether the kept sentences lack no initial capital or full stop. The generator would learn such errors."""
    return not any(
        (scan.words[first].shape == LOWER and scan.words[first].key in openers)
        or any(
            word.is_capitalised and word.key in openers and before.shape == LOWER
            for before, word in pairwise(scan.words[first:last])
        )
        for first, last in sentences(scan.words)
        if first in kept
    )


def _is_consistent(reader: EvidenceReader, detections: list[Detection]) -> bool:
    """Whether there is a fact, only open values are repeated, and only list fields have several values."""
    facts = Counter(detection.fact for detection in detections)
    fields = Counter(fact.field for fact in facts)
    return bool(facts) and all(
        (count == 1 or reader.schema[fact.field].kind == "open")
        and (fields[fact.field] == 1 or reader.schema[fact.field].is_list)
        for fact, count in facts.items()
    )


def _template(reader: EvidenceReader, text: str, scan: Scan, kept: list[int]) -> Template:
    words = scan.words
    runs = {run[0].at: run for run in _runs(scan)}
    worded: dict[int, list[Fact]] = {}
    for detection in scan.detections:
        if detection.at in kept and not detection.copied and detection.fact.field != ACT:
            worded.setdefault(reader.lexicon.core(scan, detection).first, []).append(detection.fact)
    slots: list[Slot] = []
    literals, resume = [""], 0
    for index in kept:
        if index < resume:
            continue
        word = words[index]
        if index and word.start > words[index - 1].end and (slots or literals[0]):
            literals[-1] += " "
        for fact in worded.get(index, ()):
            slots.append(fact)
            literals.append("")
        if run := runs.get(index):
            start, end, name = word.start, words[run[-1].at].end, run[0].fact.field
            before = after = ""
            if reader.schema[name].kind == "number" and not reader.schema[name].units and len(run) == 1:
                # Records give the bare amount, so the unit is the generator's to write.
                for found in find_quantities(text[start:end]):
                    before, after = text[start:end][: found.amount_span[0]], text[start:end][found.amount_span[1] :]
            literals[-1] += before
            literals.append(after)
            slots.append(name)
            resume = run[-1].at + 1
        else:
            literals[-1] += text[word.start : word.end]
    if words[kept[-1]].shape != MARK:
        literals[-1] += "."
    return Template(literals, slots)


def _runs(scan: Scan) -> Iterator[list[Detection]]:
    """Group the detections of copied values, with the items of one list together."""
    for _, detections in groupby((s for s in scan.detections if s.copied), lambda s: s.fact.field):
        run: list[Detection] = []
        for detection in detections:
            if run and (detection.at - run[-1].at > _LONGEST_JOINER + 1 or detection.fact == run[-1].fact):
                yield run
                run = []
            run.append(detection)
        yield run


def _keys(scan: Scan) -> list[str]:
    slots = {detection.at: f"<{detection.fact.field}>" for detection in scan.detections if detection.copied}
    return [slots.get(index, word.key) for index, word in enumerate(scan.words)]


def _trigrams(keys: list[str]) -> Iterator[tuple[str, ...]]:
    return zip(keys, keys[1:], keys[2:], strict=False)

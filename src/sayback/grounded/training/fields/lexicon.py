"""Learning, from the reader's scans of the training texts, which words belong to facts and which to no claim at all."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import pairwise

from sayback.grounded.fields.lexicon import Lexicon, Scan, around, label, surely_denied
from sayback.records import ACT, Fact, Record
from sayback.records.schema import Schema, worded_facts
from sayback.text.language import LANGUAGES
from sayback.text.phrases import Phrases
from sayback.text.words import MASK, NEGATORS, capitalises_nouns, keys_of, sentences

_FUNCTION_WORDS = frozenset(word for language in LANGUAGES.values() for word in language.function_words)
_FEWEST = 3  # sightings, below which a word has shown nothing
_COMMON = 0.004  # the share of texts
_GRAMMAR = 0.04
_TIED = 0.6  # the share of a word's sightings that are near one fact
_BOUND = 0.85  # the same for one field
_BOUND_TO_COPIED = 0.95  # such a field is seldom missed, and its neighbours are mostly just grammar
_NEGATIVE = 0.25  # the share of a fact's detections that are near a negator
_UNDENIED = 0.01  # the share of a word's sightings
_FEW_PLAIN = 0.2  # with a smaller share of texts that say no more than their records, common words make claims too
_IDLE = 0.5  # a fact is idle if clearly less than this share of the pairs that state it have it
_LEADING = 0.7  # a word makes a claim if this share of its sightings lead up to something unexplained
_SPARE = 0.3  # or this share are where texts usually do without it


def learn_lexicon(
    scans: Sequence[Scan], pairs: Sequence[tuple[Record, Scan]], schema: Schema, telling: Mapping[str, list[str]]
) -> Lexicon:
    """`telling` gives the fields of each word that is known to be a sign of their values."""
    scans = [stating for scan in scans if (stating := scan.stating()).words]
    seen = Counter(word.key for scan in scans for word in scan.words)
    texts = Counter(key for scan in scans for key in {word.key for word in scan.words})
    copied = {detection.fact.field for scan in scans for detection in scan.detections if detection.copied}
    with_fact: Counter[tuple[str, str]] = Counter()
    with_field: Counter[tuple[str, str]] = Counter()
    for words, detections, _ in scans:
        places = [(s, index) for s in detections if s.fact.field != ACT for index in around(s.at, words)]
        with_field.update((words[i].key, field) for field, i in {(s.fact.field, i) for s, i in places})
        with_fact.update((words[i].key, name) for name, i in {(label(s.fact), i) for s, i in places if not s.copied})

    def tied(counts: Counter[tuple[str, str]], share: float) -> dict[str, list[str]]:
        found: dict[str, list[str]] = {}
        for (key, name), count in sorted(counts.items()):
            if count >= max(_FEWEST, (_BOUND_TO_COPIED if name in copied else share) * seen[key]):
                found.setdefault(key, []).append(name)
        return found

    names = set() if capitalises_nouns([scan.words for scan in scans]) else _names(scans)
    special = names | {keys[0] for fact in worded_facts(schema) if len(keys := keys_of(fact.value)) == 1}
    common = sorted(
        key
        for key, count in texts.items()
        if count >= max(_FEWEST, _COMMON * len(scans)) and key not in special and not key.isdigit()
    )
    # Nearly every text states some fields, so a name that comes with one of those has shown no tie to it.
    fields = Counter(name for scan in scans for name in {detection.fact.field for detection in scan.detections})
    seldom = {name for name, count in fields.items() if count < _BOUND * len(scans)} - copied
    cues = {key: found for key, found in tied(with_field, _BOUND).items() if key not in names or seldom >= {*found}}
    # Where all texts have one form, even "it" always comes near some field.
    cues = {
        key: found for key, found in cues.items() if not (key in _FUNCTION_WORDS and texts[key] > _BOUND * len(scans))
    }
    signs = {key: found for key, found in telling.items() if _FEWEST <= texts[key] < _GRAMMAR * len(scans)}
    wordings = tied(with_fact, _TIED)
    # What words a flag also words its opposite, with a negator.
    flags = [[label(Fact(name, v)) for v in field.values] for name, field in schema.items() if field.kind == "flag"]
    alike = {name: values for values in flags for name in values}
    denied = Counter(scan.words[index].key for scan in scans for index in surely_denied(scan.words))
    lexicon = Lexicon(
        common=common,
        grammar=[key for key in common if texts[key] >= _GRAMMAR * len(scans)],
        wordings={key: [name for one in found for name in alike.get(one, [one])] for key, found in wordings.items()},
        cues=_confirmed(_within_sentences(cues, scans), pairs)
        | {key: found for key, found in signs.items() if key not in cues},
        negative=_negative(scans),
        undenied=sorted(
            key for key in wordings if alike.keys() & wordings[key] and denied[key] < _UNDENIED * seen[key]
        ),
        idle=_idle(pairs, schema),
    )
    return _without_claims(lexicon, scans, seen, set(telling))


def _names(scans: Sequence[Scan]) -> set[str]:
    """The words that are mostly capitalised within a sentence."""
    inside = [word for words, _, _ in scans for first, last in sentences(words) for word in words[first + 1 : last]]
    counts, capitals = Counter(word.key for word in inside), Counter(w.key for w in inside if w.is_capitalised)
    return {key for key, count in capitals.items() if 2 * count > counts[key] and key != "i"}


def _within_sentences(cues: dict[str, list[str]], scans: Sequence[Scan]) -> dict[str, list[str]]:
    """Without the words that are near their fields only across a full stop, as where all texts have one order."""
    lead = Counter[str]()
    for words, detections, _ in scans:
        for first, last in sentences(words):
            here = {detection.fact.field for detection in detections if first <= detection.at < last}
            for key in {word.key for word in words[first:last]} & cues.keys():
                lead[key] += -1 if here.isdisjoint(cues[key]) else 1
    return {key: fields for key, fields in cues.items() if lead[key] >= 0}


def _confirmed(cues: dict[str, list[str]], pairs: Sequence[tuple[Record, Scan]]) -> dict[str, list[str]]:
    """Without the cues that, where no value is read, mostly come in pairs that lack the field, as "food" may."""
    held: dict[str, list[bool]] = {key: [] for key in cues}
    for record, (words, detections, _) in pairs:
        read = {detection.fact.field for detection in detections}
        for key in {word.key for word in words} & cues.keys():
            if read.isdisjoint(cues[key]):
                held[key].append(any(fact.field in cues[key] for fact in record))
    return {key: fields for key, fields in cues.items() if len(held[key]) < 2 or 2 * sum(held[key]) > len(held[key])}


def _idle(pairs: Sequence[tuple[Record, Scan]], schema: Schema) -> list[str]:
    """A value may also be the everyday word for the thing itself: writers call any venue a restaurant."""
    choices = {name: field for name, field in schema.items() if field.kind == "closed" and not field.is_list}
    values = Counter(keys_of(fact.value) for fact in worded_facts(schema))
    # The reader has learned these very pairs, so it is their spelling that counts. A shared value is no such word.
    spelled = Phrases(
        {keys_of(f.value): f for f in worded_facts(choices) if values[keys_of(f.value)] == 1 and f.field != ACT}
    )
    held: dict[Fact, list[bool]] = {}
    for record, scan in pairs:
        for fact in {fact for _, fact in spelled.find([word.key for word in scan.words])}:
            held.setdefault(fact, []).append(fact in record.facts)
    return sorted(label(fact) for fact, found in held.items() if sum(found) + _FEWEST < _IDLE * len(found))


def _negative(scans: Sequence[Scan]) -> list[str]:
    denied: dict[str, list[bool]] = {}
    for words, detections, _ in scans:
        for fact, at, copied, _ in detections:
            if not copied:
                denied.setdefault(label(fact), []).append(any(words[i].key in NEGATORS for i in around(at, words)))
    return sorted(name for name, found in denied.items() if sum(found) >= _NEGATIVE * len(found))


def _without_claims(lexicon: Lexicon, scans: Sequence[Scan], seen: Counter[str], telling: set[str]) -> Lexicon:
    """Where texts say much more than their records, being common is not enough.

    A word also makes a claim if it leads up to what is unexplained, as "directed" does, or if texts often do
    without it in the same place, as with "lost" in "a lost film".
    Occurring near a fact is not enough for a word to count as expressing it.
    """
    unexplained = [{index for span in lexicon.unexplained(scan) for index in range(*span)} for scan in scans]
    if sum(not places for places in unexplained) >= _FEW_PLAIN * len(scans):
        return lexicon
    leading: Counter[str] = Counter()
    runs: Counter[tuple[str, ...]] = Counter()  # of three words, and of four
    for (words, _, _), places in zip(scans, unexplained, strict=True):
        keys = ["", "", *(word.key for word in words), ""]
        runs.update(zip(keys, keys[1:], keys[2:], strict=False))
        runs.update(zip(keys, keys[1:], keys[2:], keys[3:], strict=False))
        for index, (word, following) in enumerate(pairwise(words)):
            leading[word.key] += index + 1 in places or (index + 2 in places and following.shape != MASK)
    spare: Counter[str] = Counter()
    for run, count in runs.items():
        if len(run) == 4 and runs[run[0], run[1], run[3]] > 2 * count:
            spare[run[2]] += count
    wordings = {key: facts for key, facts in lexicon.wordings.items() if key in telling}
    claims = {key for key in seen.keys() - wordings if max(leading[key] / _LEADING, spare[key] / _SPARE) >= seen[key]}
    common = set(lexicon.common) - claims
    return replace(
        lexicon,
        common=sorted(common),
        grammar=[key for key in lexicon.grammar if key not in claims],
        wordings=wordings,
        cues={key: fields for key, fields in lexicon.cues.items() if key in wordings or key in common},
    )

"""Learning the lexicon from the reader's scans: which words express facts, and which are merely common."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import pairwise

from sayback.grounded.fields.lexicon import Lexicon, Scan, around, label, surely_denied
from sayback.records import ACT, Fact, Record
from sayback.records.schema import Schema, worded_facts
from sayback.text.language import LANGUAGES
from sayback.text.names import capitalises_nouns
from sayback.text.phrases import Phrases
from sayback.text.sentences import sentences
from sayback.text.words import MASK, NEGATORS, keys_of

_FUNCTION_WORDS = frozenset(word for language in LANGUAGES.values() for word in language.function_words)
_FEWEST = 3  # occurrences, below which nothing is concluded about a word
_COMMON = 0.004  # the share of texts that a common word must be in
_GRAMMAR = 0.04  # the same for a grammar word
_TIED = 0.6  # a word expresses a fact if this share of its occurrences are near that fact
_BOUND = 0.85  # the same for a word to be a cue of a field
_BOUND_TO_COPIED = 0.95  # such a field is seldom missed, and its neighbours are mostly just grammar
_NEGATIVE = 0.25  # a fact is negative if this share of its detections are near a negator
_UNDENIED = 0.01  # a flag's word is undenied if less than this share of its occurrences are negated
_FEW_PLAIN = 0.2  # if a smaller share of texts is fully explained, even common words may be claims
_IDLE = 0.5  # a fact is idle if clearly less than this share of the pairs that state it have it
_LEADING = 0.7  # a word is a claim if this share of its occurrences come just before something unexplained
_SPARE = 0.3  # or if this share are in contexts that usually omit it


def learn_lexicon(
    scans: Sequence[Scan], pairs: Sequence[tuple[Record, Scan]], schema: Schema, telling: Mapping[str, list[str]]
) -> Lexicon:
    """Learn the lexicon from all the texts' `scans`, and from `pairs` of a record and its text's scan.

    `telling` maps each word that is a known sign to its fields, as `Anchors.indicator_words` gives it.
    """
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
    # Some fields are in nearly every text. Co-occurring with one of those does not make a name its cue.
    fields = Counter(name for scan in scans for name in {detection.fact.field for detection in scan.detections})
    seldom = {name for name, count in fields.items() if count < _BOUND * len(scans)} - copied
    cues = {key: found for key, found in tied(with_field, _BOUND).items() if key not in names or seldom >= {*found}}
    # If all texts follow one pattern, even a function word such as "it" always occurs near the same field.
    cues = {
        key: found for key, found in cues.items() if not (key in _FUNCTION_WORDS and texts[key] > _BOUND * len(scans))
    }
    signs = {key: found for key, found in telling.items() if _FEWEST <= texts[key] < _GRAMMAR * len(scans)}
    wordings = tied(with_fact, _TIED)
    # A word that expresses one value of a flag also expresses the other, when negated.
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
    return {key for key, count in capitals.items() if 2 * count > counts[key] and key not in _FUNCTION_WORDS}


def _within_sentences(cues: dict[str, list[str]], scans: Sequence[Scan]) -> dict[str, list[str]]:
    """Drop the cues that are mostly in another sentence than their field, as when all texts have the same order."""
    lead = Counter[str]()
    for words, detections, _ in scans:
        for first, last in sentences(words):
            here = {detection.fact.field for detection in detections if first <= detection.at < last}
            for key in {word.key for word in words[first:last]} & cues.keys():
                lead[key] += -1 if here.isdisjoint(cues[key]) else 1
    return {key: fields for key, fields in cues.items() if lead[key] >= 0}


def _confirmed(cues: dict[str, list[str]], pairs: Sequence[tuple[Record, Scan]]) -> dict[str, list[str]]:
    """Drop the cues that the pairs contradict.

    A cue such as "food" is dropped if the pairs that have it, with no value detected, mostly lack its field.
    """
    in_record: dict[str, list[bool]] = {key: [] for key in cues}
    for record, (words, detections, _) in pairs:
        read = {detection.fact.field for detection in detections}
        for key in {word.key for word in words} & cues.keys():
            if read.isdisjoint(cues[key]):
                in_record[key].append(any(fact.field in cues[key] for fact in record))
    return {key: cues[key] for key, found in in_record.items() if len(found) < 2 or 2 * sum(found) > len(found)}


def _idle(pairs: Sequence[tuple[Record, Scan]], schema: Schema) -> list[str]:
    """The closed values that texts mostly use as generic words, as when writers call any venue a restaurant."""
    choices = {name: field for name, field in schema.items() if field.kind == "closed" and not field.is_list}
    values = Counter(keys_of(fact.value) for fact in worded_facts(schema))
    # Match by spelling, since the reader was trained on these pairs. Values that two fields share are skipped.
    spelled = Phrases(
        {keys_of(f.value): f for f in worded_facts(choices) if values[keys_of(f.value)] == 1 and f.field != ACT}
    )
    in_record: dict[Fact, list[bool]] = {}
    for record, scan in pairs:
        for fact in {fact for _, fact in spelled.find([word.key for word in scan.words])}:
            in_record.setdefault(fact, []).append(fact in record.facts)
    return sorted(label(fact) for fact, found in in_record.items() if sum(found) + _FEWEST < _IDLE * len(found))


def _negative(scans: Sequence[Scan]) -> list[str]:
    denied: dict[str, list[bool]] = {}
    for words, detections, _ in scans:
        for fact, at, copied, _ in detections:
            if not copied:
                denied.setdefault(label(fact), []).append(any(words[i].key in NEGATORS for i in around(at, words)))
    return sorted(name for name, found in denied.items() if sum(found) >= _NEGATIVE * len(found))


def _without_claims(lexicon: Lexicon, scans: Sequence[Scan], seen: Counter[str], telling: set[str]) -> Lexicon:
    """Remove claims from the lexicon, if most texts say more than their records. Being common is then not enough.

    A word is a claim if it usually comes just before something unexplained, as "directed" does, or if texts often
    omit it in the same context, as with "lost" in "a lost film".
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

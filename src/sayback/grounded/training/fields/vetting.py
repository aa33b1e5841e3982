"""Vetting the lexicon with the judge: each content word that is listed as common, or as expressing a fact.

A word is cleared if a training sentence that has it is supported by that sentence's facts. An uncleared
word, such as "Peru" beside a type of garment, counts as an unsupported claim, and the generator never learns it.
"""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from sayback.checking.checker import SUPPORT, Witnesses
from sayback.checking.judge.protocol import Judge
from sayback.grounded.fields.lexicon import Lexicon
from sayback.grounded.stand_ins import NAMES
from sayback.grounded.training.generator import Example
from sayback.grounded.wordings import Wording, split_wordings
from sayback.records import ACT, Fact, Record
from sayback.records.schema import worded_facts
from sayback.records.statements import Statements
from sayback.records.templates import splice
from sayback.text.cues import find_cues
from sayback.text.words import SLOT, keys_of, split_words

_MOST_SENTENCES = 600  # that the judge is asked about; rarer words stay uncleared
_ROUNDS = 6
_TOGETHER = 2  # words that one sentence may clear
_STRIKES = 2  # a word is refuted once its failed sentences outnumber its passed ones by this many


@dataclass(frozen=True)
class _Sentence:
    wording: Wording
    record: Record
    keys: frozenset[str]


def vet_lexicon(lexicon: Lexicon, examples: Sequence[Example], statements: Statements, judge: Judge | None) -> Lexicon:
    """The lexicon with its `uncleared` words set, by testing sentences from the generator's `examples`.

    Without a judge, only words of praise and stock claims are uncleared. Dialogue does not follow from its record, so a
    model with dialogue acts is not vetted.
    """
    if ACT in statements.schema:
        return lexicon
    words = {key for key in (*lexicon.common, *lexicon.wordings, *lexicon.cues) if key.isalpha()} - _own_words(
        statements
    )
    cues = {key: {kind for _, kind in find_cues(split_words(key), statements.language)} for key in words}
    untested = words & statements.language.function_words if judge else words  # "available in" may claim nothing
    suspect = {key for key in words if "praise" in cues[key] or ("claim" in cues[key] and key in untested)}
    suspect -= {key for key in lexicon.wordings if judge}  # "good" may be the wording of a rating
    words -= statements.language.function_words | statements.language.prepositions | statements.language.negators
    cleared = _cleared(_sentences(examples, words | suspect), suspect, statements, judge) if judge else words - suspect
    return replace(lexicon, uncleared=sorted((words - cleared) | suspect))


def _own_words(statements: Statements) -> set[str]:
    schema = statements.schema
    facts = [*worded_facts(schema), *(Fact(name, "") for name in schema if name != statements.learned.subject)]
    strings = [
        *statements.learned.kinds,
        *(fact.value for fact in facts),
        *(each for fact in facts for each in statements.patterns(fact)),
    ]
    return {key for string in strings for key in keys_of(string.replace("{name}", "").replace("{value}", ""))}


def _sentences(examples: Iterable[Example], words: set[str]) -> list[_Sentence]:
    """The distinct sentences that have any of `words`, the commonest first and then the shortest."""
    counts: Counter[str] = Counter()
    found: dict[str, _Sentence] = {}
    for record, template in examples:
        for wording in split_wordings(template):
            counts[wording.text] += 1
            if wording.text not in found and (keys := words.intersection(keys_of(wording.text))):
                found[wording.text] = _Sentence(wording, record, frozenset(keys))
    return sorted(found.values(), key=lambda each: (-counts[each.wording.text], len(each.wording.text)))


def _cleared(sentences: list[_Sentence], refuted: set[str], statements: Statements, judge: Judge) -> set[str]:
    cleared, refuted, votes, budget = set[str](), set(refuted), Counter[str](), _MOST_SENTENCES
    counts = Counter(key for sentence in sentences for key in sorted(sentence.keys))
    for _ in range(_ROUNDS):
        sentences = [each for each in sentences if each.keys - cleared and refuted.isdisjoint(each.keys)]
        best: dict[str, _Sentence] = {}
        for sentence in sorted(sentences, key=lambda each: len(each.keys - cleared)):
            open_keys = sentence.keys - cleared
            if len(open_keys) <= _TOGETHER and open_keys.isdisjoint(best):
                best = dict.fromkeys(open_keys, sentence) | best
        chosen = list(dict.fromkeys(best[key] for key, _ in counts.most_common() if key in best))[
            : min(budget, _MOST_SENTENCES // 3)
        ]
        budget -= len(chosen)
        for sentence, passes in zip(chosen, _are_supported(chosen, statements, judge), strict=True):
            keys = sentence.keys - cleared
            if passes or len(keys) == 1:
                votes.update(dict.fromkeys(keys, 1 if passes else -1))
        cleared |= {key for key, vote in votes.items() if vote > 0}
        refuted |= {key for key, vote in votes.items() if vote <= -_STRIKES}
        sentences = [each for each in sentences if each not in chosen]
    return cleared


def _are_supported(sentences: Sequence[_Sentence], statements: Statements, judge: Judge) -> list[bool]:
    pairs = [_alone(sentence, statements) for sentence in sentences]
    witnesses = Witnesses(lambda _: judge, statements, strictness=SUPPORT)
    verdicts = witnesses.check([record for record, _ in pairs], [text for _, text in pairs])
    return [not verdict.faults for verdict in verdicts]


def _alone(sentence: _Sentence, statements: Statements) -> tuple[Record, str]:
    """The sentence with a stand-in for its subject, and a record of just its own facts."""
    (text, slots, worded), subject = sentence.wording, statements.learned.subject
    copied = sentence.record.by_field() | {subject: [NAMES[0]]}
    values = [statements.style.join(copied[slot]) if isinstance(slot, str) else slot.value for slot in slots]
    facts = [f for f in sentence.record if f.field != subject and (f.field in slots or f in slots or f in worded)]
    record = Record((*([Fact(subject, NAMES[0])] if subject else []), *facts))
    return record, statements.introduction(record, slots) + splice(text.split(SLOT), values, statements.style)

"""Vetting a stored phrasebook again, when the judge, the checks or the statements have changed since it was made."""

import hashlib
import json
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import chain

from sayback.errors import SaybackError
from sayback.files.atomic import replacing
from sayback.files.cache import cache_folder
from sayback.grounded.phrasebook import Entry, Phrasebook, use_of
from sayback.grounded.wording_checks import PASSES, WordingChecker
from sayback.networks.tokens.slots import SlotVocabulary

_Runs = list[list[int]]  # the tokens chosen for each part of an entry


def vetted_again(book: Phrasebook, checks: str, slots: SlotVocabulary, checker: WordingChecker) -> Phrasebook:
    """The phrasebook without the wordings and values that no longer pass. `checks` identifies the present ones.

    The result is kept in the cache folder, so the model's own folder stays as it is and the judge is asked only once.
    """
    source = json.dumps([book.to_json(), checks, repr(checker.witnesses.model_statements.learned)])
    path = cache_folder() / "phrasebooks" / f"{hashlib.sha256(source.encode()).hexdigest()[:32]}.json"
    with suppress(OSError, ValueError, TypeError):
        if (cached := Phrasebook.from_json(*json.loads(path.read_bytes()))).checks == checks:
            return cached
    openers, others = (list(_passing(entries, slots, checker)) for entries in (book.openers, book.others))
    vetted = Phrasebook(openers, others, checks)
    with suppress(OSError, SaybackError):  # without a cache it is only slower
        path.parent.mkdir(parents=True, exist_ok=True)
        with replacing(path) as temporary:
            temporary.write_text(json.dumps(vetted.to_json()), encoding="utf-8")
    return vetted


def _passing(entries: Sequence[Entry], slots: SlotVocabulary, checker: WordingChecker) -> Iterator[Entry]:
    """Try each entry with the first choice in each of its parts, and then with each other value in turn.

    If the first choices fail, a trial that passes takes their place, so that one value does not take the rest with it.
    """
    for entry in entries:
        base = [part[0] for part in entry.parts]
        trials = _trials(entry, base, slots, checker)
        if passed := [(runs, score) for runs, score in trials if score >= PASSES]:
            if passed[0][0] != base:
                trials = _trials(entry, base := passed[0][0], slots, checker)
            failed = [
                (at, run) for runs, score in trials if score < PASSES for at, run in enumerate(runs) if run != base[at]
            ]
            parts = [[run for run in part if (at, run) not in failed] for at, part in enumerate(entry.parts)]
            yield entry._replace(parts=parts, margin=passed[0][1])


def _trials(entry: Entry, base: _Runs, slots: SlotVocabulary, checker: WordingChecker) -> list[tuple[_Runs, float]]:
    """The choices `base`, and then those that differ from it in one value, each with its score."""
    others = [
        (at, run) for at, part in enumerate(entry.parts) for run in part if run != base[at] and run[0] in slots.in_text
    ]
    trials = [base, *([*base[:at], run, *base[at + 1 :]] for at, run in others)]
    statements = checker.witnesses.model_statements
    scores = checker.judge([use_of(entry, list(chain(*runs)), slots, statements) for runs in trials])
    return list(zip(trials, scores, strict=True))

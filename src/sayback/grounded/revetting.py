"""Vetting a stored phrasebook again, when the judge, the checks or the statements have changed since it was made."""

import hashlib
import json
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import chain

from sayback.errors import SaybackError
from sayback.files.atomic import replacing
from sayback.files.cache import cache_folder
from sayback.grounded.phrasebook import Entry, Phrasebook, evidence_in, fill_sentence
from sayback.grounded.stand_ins import NAMES
from sayback.grounded.uses import Use, uses_in
from sayback.grounded.wording_checks import PASSES, WordingChecker
from sayback.networks.tokens.slots import SlotVocabulary
from sayback.records import Fact


def vetted_again(book: Phrasebook, checks: str, slots: SlotVocabulary, checker: WordingChecker) -> Phrasebook:
    """The phrasebook without the wordings and values that no longer pass. `checks` identifies the present ones.

    The result is kept in the cache folder, so the model's own folder stays as it is and the judge is asked only once.
    """
    source = json.dumps([book.to_json(), checks, repr(checker.witnesses.model_statements.learned)])
    path = cache_folder() / "phrasebooks" / f"{hashlib.sha256(source.encode()).hexdigest()[:32]}.json"
    with suppress(OSError, ValueError, TypeError):
        return Phrasebook.from_json(*json.loads(path.read_bytes()))
    openers, others = (list(_passing(entries, slots, checker)) for entries in (book.openers, book.others))
    vetted = Phrasebook(openers, others, checks)
    with suppress(OSError, SaybackError):  # without a cache it is only slower
        path.parent.mkdir(parents=True, exist_ok=True)
        with replacing(path) as temporary:
            temporary.write_text(json.dumps(vetted.to_json()), encoding="utf-8")
    return vetted


def _passing(entries: Sequence[Entry], slots: SlotVocabulary, checker: WordingChecker) -> Iterator[Entry]:
    """Try each entry with the first choice in each of its parts, and then with each other value in turn."""
    for entry in entries:
        firsts = [part[0] for part in entry.parts]
        others = [(at, run) for at, part in enumerate(entry.parts) for run in part[1:] if run[0] in slots.in_text]
        trials = [firsts, *([*firsts[:at], run, *firsts[at + 1 :]] for at, run in others)]
        margin, *scores = checker.judge([_use(entry, list(chain(*runs)), slots, checker) for runs in trials])
        failed = [other for other, score in zip(others, scores, strict=True) if score < PASSES]
        if margin >= PASSES:
            parts = [[run for run in part if (at, run) not in failed] for at, part in enumerate(entry.parts)]
            yield entry._replace(parts=parts, margin=margin)


def _use(entry: Entry, tokens: list[int], slots: SlotVocabulary, checker: WordingChecker) -> Use:
    """The sentence with the stand-ins that its entry names."""
    sentence, statements = slots.decode_template(tokens), checker.witnesses.model_statements
    copied = [slot for slot in sentence.slots if isinstance(slot, str)]
    values = {slot: [form.partition("|")[0] or NAMES[0]] for slot, form in zip(copied, entry.forms, strict=True)}
    filled, subject = fill_sentence(sentence, values, statements), statements.learned.subject
    use, *_ = uses_in(filled.text, list(evidence_in(sentence, filled, entry.spans, values, 0)), statements)
    return use._replace(facts=tuple(dict.fromkeys([Fact(subject, NAMES[0]), *use.facts]))) if subject else use

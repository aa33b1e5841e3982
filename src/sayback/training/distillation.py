"""Making training pairs with a writer: it is asked about a few diverse records, and its verified texts are kept."""

import heapq
import json
import random
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from sayback.errors import SaybackError
from sayback.files.atomic import writing_to
from sayback.files.item import Item, Pair
from sayback.option_names import option
from sayback.records import Record
from sayback.records.objects import format_json
from sayback.records.schema import find_subject, learn_schema
from sayback.text.language import Language
from sayback.training.delexicalising import general_template
from sayback.training.inputs import language_of_texts
from sayback.training.relexicalising import DistilledPairs, relexicalise
from sayback.training.sentence_distillation import SentenceDistiller
from sayback.writing.examples import SHOWN

WRITTEN = "training/written.jsonl"
ASKED = 300  # texts, unless the user says otherwise

_TRIAL = 8  # whole records that are tried first, to see whether the writer can describe them
_GENERAL = 0.75  # the share of those whose texts must pass, and hold for other values
_POOL = 2000  # records to take parts from, if it cannot
_AT_ONCE = 48  # records asked about between saves
_LONGEST_LIST = 4  # longer ones are worded alike
_ENOUGH = 3  # texts that it takes to show how something is worded


def choose_records(records: Sequence[Record], count: int, seed: int) -> list[Record]:
    """Greedily choose records that cover each field, combination of fields, length of list and recurring value.

    Such a feature's weight grows with the number of records that have it, and falls as it is covered again.
    """
    distinct = list({record.key(): record for record in records if record}.values())
    random.Random(seed).shuffle(distinct)
    features = list(map(_features, distinct))
    counts, chosen = Counter(each for own in features for each in own), Counter[object]()

    def gain(at: int) -> float:
        return sum((counts[each] - 1) ** 0.5 / (1 + chosen[each] // _ENOUGH) ** 2 for each in features[at])

    queue, picked = [(-gain(at), at) for at in range(len(distinct))], list[Record]()
    heapq.heapify(queue)
    while queue and len(picked) < count:  # a gain can only fall, so only the best need be worked out again
        earlier, at = heapq.heappop(queue)
        if gain(at) < -earlier:
            heapq.heappush(queue, (-gain(at), at))
        else:
            picked.append(distinct[at])
            chosen.update(features[at])
    return picked


def usual_fields(records: Sequence[Record]) -> tuple[str, ...]:
    """The commonest fields, as many as a prompt has examples."""
    counts = Counter(name for record in records for name in record.by_field())
    return tuple(name for name, _ in counts.most_common(SHOWN + 1))  # the subject needs none


def _features(record: Record) -> list[object]:
    fields = record.by_field()
    lengths = [(name, min(len(values), _LONGEST_LIST)) for name, values in fields.items()]
    return [frozenset(fields), *lengths, *((name, own[0]) for name, own in fields.items() if len(own) == 1)]


@dataclass(frozen=True)
class Teacher:
    """Asks a writer for up to `count` texts, and makes pairs from them.

    `write` gives each record's verified text, "" if its text failed, or None if there was no answer. With a `folder`,
    answers are cached there, so that no answered record is asked about twice.
    """

    write: Callable[[Sequence[Record]], list[str | None]]
    identity: Mapping[str, object]  # the cache key: what the writer's texts depend on
    count: int
    seed: int
    folder: Path | None
    say: Callable[[str], None]
    may_split: bool = False  # whether the writer can describe a part of a record

    def distil(self, items: Sequence[Item | Pair]) -> DistilledPairs:
        """Ask the writer about a selection of the items' records, and make pairs from the texts that pass."""
        places = {item.record: item.place for item in items if item.record}
        records, kept = choose_records(list(places), max(self.count, _POOL), self.seed), self._kept()
        chosen, trial = records[: self.count], records[: min(self.count // 2, _TRIAL)]
        self.say(f"Asking the writer for up to {self.count:,} texts. {len(kept):,} are kept from before.")
        if self.may_split and (subject := _subject(records)) and not _mostly_general(trial, self._ask(trial, kept)):
            self.say("Too few of its texts for whole records are of use, so it is asked for a sentence at a time.")
            distiller = SentenceDistiller(records, subject, self.seed)
            distilled = distiller.distilled(
                self._by_sentence(distiller, self.count - len(trial), kept), places[records[0]]
            )
        else:
            pairs = [Pair(record, text, places[record]) for record, text in self._ask(chosen, kept).items()]
            self.say(f"{len(pairs):,} of the writer's {len(chosen):,} texts passed.")
            distilled = relexicalise(pairs, list(places), language_of_texts(pair.text for pair in pairs), self.seed)
        if records and not distilled.pairs:
            remedy = f"Try it with `sayback generate`, or give it more records, or a higher {option('writer_texts')}."
            raise SaybackError("too few texts of the writer's passed to learn from", remedy)
        return distilled

    def _by_sentence(self, distiller: SentenceDistiller, count: int, kept: dict[str, str | None]) -> Language:
        """Ask about up to `count` parts, and give the answers to `distiller`. Return the language of those answers."""
        asked, passed = 0, dict[Record, str]()
        while parts := distiller.next_parts(min(_AT_ONCE, count - asked)):
            asked, passed = asked + len(parts), passed | (new := self._ask(parts, kept))
            language = language_of_texts(passed.values())
            for part, text in new.items():
                distiller.add_answer(part, text, language)
        self.say(f"{len(passed):,} of the writer's {asked:,} sentences passed.")
        return language_of_texts(passed.values())

    def _ask(self, records: Sequence[Record], kept: dict[str, str | None]) -> dict[Record, str]:
        """The verified text of each record that has one. New answers are added to the cache `kept`."""
        due = [record for record in records if _key(record) not in kept]
        for first in range(0, len(due), _AT_ONCE):
            part = due[first : first + _AT_ONCE]
            written = dict(zip(map(_key, part), self.write(part), strict=True))
            self._keep(written)
            kept |= written
            self.say(f"  {len(kept):,} asked for, and {sum(map(bool, kept.values())):,} passed.")
        return {record: text for record in records if (text := kept[_key(record)])}

    def _kept(self) -> dict[str, str | None]:
        if not (self.folder and (path := self.folder / WRITTEN).exists()):
            return {}
        texts = {}
        with writing_to(path):
            lines = path.read_bytes().splitlines()
        for line in lines:
            try:
                row = json.loads(line)
            except ValueError:  # a crash cut it short
                continue
            if row["by"] == self.identity:
                texts[json.dumps(row["record"])] = row["text"]
        return texts

    def _keep(self, texts: Mapping[str, str | None]) -> None:
        answered = {key: text for key, text in texts.items() if text is not None}  # None may mean a server is down
        if self.folder and answered:
            rows = ({"record": json.loads(key), "text": text, "by": self.identity} for key, text in answered.items())
            with writing_to(path := self.folder / WRITTEN):
                path.parent.mkdir(parents=True, exist_ok=True)
                with path.open("a", encoding="utf-8") as file:
                    file.write("".join(f"\n{json.dumps(row)}" for row in rows) + "\n")


def _mostly_general(records: Sequence[Record], texts: Mapping[Record, str]) -> bool:
    language = language_of_texts(texts.values())
    return sum(bool(general_template(*each, language)) for each in texts.items()) >= _GENERAL * len(records)


def _subject(records: Sequence[Record]) -> str | None:
    return None if any(each.has_subjects for each in records) else find_subject(learn_schema(records, []), records)


def _key(record: Record) -> str:
    return json.dumps(format_json(record))

"""Pairs from a writer: it is asked about a few well-chosen records, and the texts that pass are kept."""

import heapq
import json
import random
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from sayback.errors import SaybackError
from sayback.files.atomic import writing_to
from sayback.files.item import Item, Pair, Place
from sayback.records import Record
from sayback.records.objects import format_json
from sayback.records.schema import find_subject, learn_schema
from sayback.training.gathering import language_of_texts
from sayback.training.relexicalising import Taught, relexicalise
from sayback.training.sentence_teaching import SentenceTeaching

WRITTEN = "training/written.jsonl"
ASKED = 400  # texts, unless the user says otherwise

_TRIAL = 12  # whole records, which show whether the writer is up to them
_POOL = 2000  # records, whose parts it is otherwise asked about
_AT_ONCE = 48  # records, after which their texts are kept
_LONGEST_LIST = 4  # longer ones are worded alike
_SHOWN = 3  # texts that it takes to show how something is worded


def choose_records(records: Sequence[Record], count: int, seed: int) -> list[Record]:
    """Those that between them have each field, combination of fields, length of list and recurring value.

    A thing counts by how many records have it, and for less each time that it has been chosen.
    """
    distinct = list({record.key(): record for record in records if record}.values())
    random.Random(seed).shuffle(distinct)
    features = list(map(_features, distinct))
    counts, chosen = Counter(each for own in features for each in own), Counter[object]()

    def gain(at: int) -> float:
        return sum((counts[each] - 1) ** 0.5 / (1 + chosen[each] // _SHOWN) ** 2 for each in features[at])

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


def _features(record: Record) -> list[object]:
    fields = record.by_field()
    lengths = [(name, min(len(values), _LONGEST_LIST)) for name, values in fields.items()]
    return [frozenset(fields), *lengths, *((name, own[0]) for name, own in fields.items() if len(own) == 1)]


@dataclass(frozen=True)
class Teacher:
    """`write` gives each record's verified text, or None. With a `folder`, no record is asked about twice."""

    write: Callable[[Sequence[Record]], list[str | None]]
    identity: Mapping[str, object]  # what its texts depend on
    count: int
    seed: int
    folder: Path | None
    say: Callable[[str], None]
    may_split: bool = False  # whether the writer can describe a part of a record

    def teach(self, items: Sequence[Item | Pair]) -> Taught:
        places = {item.record: item.place for item in items if item.record}
        records, kept = choose_records(list(places), max(self.count, _POOL), self.seed), self._kept()
        chosen, trial = records[: self.count], records[: min(self.count, _TRIAL)]
        self.say(f"Asking the writer for up to {self.count:,} texts. {len(kept):,} are kept from before.")
        is_weak = self.may_split and 2 * len(self._ask(trial, kept)) < len(trial)
        if is_weak and (subject := _subject(records)):
            self.say("Most of its texts for whole records failed, so it is asked for a sentence at a time.")
            taught = self._by_sentence(SentenceTeaching(records, subject, self.seed), kept, places[records[0]])
        else:
            pairs = [Pair(record, text, places[record]) for record, text in self._ask(chosen, kept).items()]
            self.say(f"{len(pairs):,} of the writer's {len(chosen):,} texts passed.")
            taught = relexicalise(pairs, list(places), language_of_texts(pair.text for pair in pairs), self.seed)
        if records and not taught.pairs:
            raise SaybackError("too few texts of the writer's passed", "Try it with `sayback generate`, and mend it.")
        return taught

    def _by_sentence(self, teaching: SentenceTeaching, kept: dict[str, str | None], place: Place) -> Taught:
        asked, passed = 0, dict[Record, str]()
        while parts := teaching.next_parts(min(_AT_ONCE, self.count - asked)):
            asked, passed = asked + len(parts), passed | (new := self._ask(parts, kept))
            language = language_of_texts(passed.values())
            for part, text in new.items():
                teaching.hear(part, text, language)
        self.say(f"{len(passed):,} of the writer's {asked:,} sentences passed.")
        return teaching.taught(language_of_texts(passed.values()), place)

    def _ask(self, records: Sequence[Record], kept: dict[str, str | None]) -> dict[Record, str]:
        """The texts that pass. New ones join `kept`."""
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
        if self.folder and any(texts.values()):  # or else a server may be down, and should be asked again
            rows = ({"record": json.loads(key), "text": text, "by": self.identity} for key, text in texts.items())
            with writing_to(path := self.folder / WRITTEN):
                path.parent.mkdir(parents=True, exist_ok=True)
                with path.open("a", encoding="utf-8") as file:
                    file.write("".join(f"\n{json.dumps(row)}" for row in rows) + "\n")


def _subject(records: Sequence[Record]) -> str | None:
    return None if any(each.has_subjects for each in records) else find_subject(learn_schema(records, []), records)


def _key(record: Record) -> str:
    return json.dumps(format_json(record))

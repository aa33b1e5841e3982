"""Reading what a run learns from, and turning it into ids."""

import hashlib
import random
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace

from sayback.errors import SaybackError
from sayback.files import columns
from sayback.files.columns import respell
from sayback.files.item import Item, Pair, Place, content
from sayback.files.reading import Source, read_pairs, source_name
from sayback.networks.tokens.tokenizer import Tokenizer, TokenSettings
from sayback.option_names import layout_option, option
from sayback.records import Record
from sayback.text.language import Language
from sayback.training.dev_split import DEV_SHARE, FEWEST_TO_HOLD_OUT, hold_out
from sayback.training.examples import Examples, Ids, PairIds
from sayback.training.inputs import language_of_texts, sort_inputs, without_markup
from sayback.training.relexicalising import DistilledPairs

_SAMPLE = 500  # texts used to detect the language


@dataclass(frozen=True)
class TrainingData:
    """A run's data: training and development pairs, unpaired records and unpaired texts."""

    pairs: list[Pair]
    dev: list[Pair]
    records: list[Item]
    texts: list[Item]
    has_markup: bool = False
    distilled: int = 0  # how many of the pairs, the last ones, are made from a writer's texts
    copied: frozenset[str] = frozenset()  # the fields that the texts spell out, where most are a writer's

    @property
    def own_pairs(self) -> list[Pair]:
        """The pairs that the user gave, without those made from a writer's texts."""
        return self.pairs[: len(self.pairs) - self.distilled]

    def all_records(self) -> list[Record]:
        return [pair.record for pair in self.pairs] + [item.record for item in self.records if item.record]

    def language(self) -> Language:
        sample: list[Item | Pair] = [*self.pairs[:_SAMPLE], *self.texts[:_SAMPLE]]
        return language_of_texts(each.text or "" for each in sample)

    def learn_tokenizer(self, settings: TokenSettings) -> Tokenizer:
        texts = [pair.text for pair in self.pairs] + [item.text for item in self.texts if item.text]
        return Tokenizer.learn(self.all_records(), (text.strip() for text in texts), settings)

    def encode(self, tokenizer: Tokenizer, max_length: int) -> Examples:
        """Turn all the data into ids. A record or a text of more than `max_length` tokens is refused."""

        def bounded(ids: Ids, what: str, place: Place) -> Ids:
            if len(ids) > max_length:
                cause = f"the {what} has {len(ids):,} tokens, and the limit is {max_length:,}"
                raise SaybackError(cause, "Shorten it, or raise max_length under [tokens] in the config.", *place)
            return ids

        def record(item: Item | Pair, own: Tokenizer | None = None) -> Ids:
            facts = item.record or Record()
            own = own or tokenizer.for_item(facts.strings())
            return bounded(own.encode_record(own.arrange(facts)), "record", item.place)

        def text(item: Item | Pair, own: Tokenizer | None = None) -> Ids:
            words = (item.text or "").strip()
            return bounded((own or tokenizer.for_item([words])).encode_text(words), "text", item.place)

        def both(pair: Pair) -> PairIds:
            own = tokenizer.for_item(pair.record.strings(), [pair.text.strip()])
            return PairIds(record(pair, own), text(pair, own))

        pairs, dev = (list(map(both, part)) for part in (self.pairs, self.dev))
        return Examples(pairs, dev, list(map(record, self.records)), list(map(text, self.texts)))

    def checksums(self) -> dict[str, str]:
        """A checksum of each part's content, which does not depend on the files' paths."""
        checksums = {}
        for name in ("pairs", "dev", "records", "texts"):
            digest = hashlib.sha256()
            for item in getattr(self, name):
                digest.update(content(item))
            checksums[name] = digest.hexdigest()
        return checksums


def read_data(
    pairs: Source | None,
    records: Source | None,
    texts: Source | None,
    dev: Source | None,
    *,
    dev_size: int | None,
    seed: int,
    say: Callable[[str], None],
    distil: Callable[[Sequence[Item | Pair]], DistilledPairs] | None = None,
    narrow: Callable[[list[Item]], Iterable[Item]] = iter,
) -> TrainingData:
    """Read and validate all the data, before any training starts.

    Development pairs come from `dev`, or else about `dev_size` pairs at most are held out; with neither, there are
    none. `narrow` takes out the columns that are no facts. `distil` makes further pairs from some of the records.
    `say` reports to the user.
    """
    paired, unpaired_records, unpaired_texts, has_markup = sort_inputs(pairs, records, texts, say, narrow)
    distilled, copied = distil([*unpaired_records, *paired]) if distil else DistilledPairs([])
    copied = copied if len(distilled) > len(paired) + len(unpaired_texts) else frozenset()
    paired += distilled
    if not paired:
        ways = f"{option('pairs')}, or {layout_option('join')} with the column that the records and the texts share"
        remedy = f"Give {ways}. `sayback suggest` helps to make some, and {option('writer')} needs none."
        raise SaybackError("there are no pairs", remedy, None if pairs is None else source_name(pairs, "pairs"))
    spellings = {columns.plain(name): name for name in reversed(_field_names(paired))}
    others = [name for name in _field_names(unpaired_records) if columns.plain(name) not in spellings]
    if others and len(others) == len(_field_names(unpaired_records)):
        remedy = f"Expected records with fields like those of the pairs: {', '.join(spellings.values())}."
        raise SaybackError(
            f"no pair has any of its fields ({', '.join(others)})", remedy, unpaired_records[0].place.file
        )
    if others and not any(pair.record.has_subjects for pair in paired):  # triples' unpaired texts show that too
        say(f"No pair shows how these fields of the records are worded: {', '.join(others)}.")
    paired = [pair._replace(record=respell(pair.record, spellings)) for pair in paired]
    unpaired_records = [replace(item, record=respell(item.record or Record(), spellings)) for item in unpaired_records]
    if dev is not None:
        held_out = [without_markup(p._replace(record=respell(p.record, spellings))) for p in read_pairs(dev, "dev")]
    elif dev_size is None:
        held_out = []
    elif len({pair.record.key() for pair in paired}) < FEWEST_TO_HOLD_OUT:
        held_out = paired
        say("There are too few pairs to hold any out, so the development loss is that of the training pairs.")
    else:
        paired, held_out = hold_out(paired, min(DEV_SHARE, dev_size / len(paired)), seed, fewest=1)
        say(f"Holding out {len(held_out):,} pairs for the development loss.")
    return TrainingData(
        paired,
        random.Random(seed).sample(held_out, min(len(held_out), dev_size or len(held_out))),
        unpaired_records,
        unpaired_texts,
        has_markup,
        len(distilled) if dev_size is None else 0,
        copied,
    )


def _field_names(items: Sequence[Item | Pair]) -> list[str]:
    return list(dict.fromkeys(fact.field for item in items for fact in item.record or ()))

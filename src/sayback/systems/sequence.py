"""The paper's system: two sequence-to-sequence networks that share a tokenizer and no weights."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from sayback.networks.catalogue import network_kind
from sayback.reading.problems import Problem
from sayback.reading.sequence import Direction, SequenceParser
from sayback.records import Record
from sayback.records.fields import summarise
from sayback.search.covering import Covering
from sayback.search.strategy import SearchSettings
from sayback.search.targets import HEADROOM, Bounds
from sayback.systems.base import System, Written
from sayback.systems.run import RecordRun
from sayback.training.joint import joint_stages
from sayback.training.paired import paired_stages
from sayback.training.rewards import on_ids
from sayback.training.task import Task


@dataclass(kw_only=True)
class SequenceSystem(System):
    longest_record: int

    def __post_init__(self) -> None:
        super().__post_init__()
        self.parser = network_kind(self.network).make(len(self.tokenizer), self.config.network, {})
        self.networks["parser"] = self.parser
        self.text_bounds = Bounds(self.longest_text, self.tokenizer.never_in_text)
        self.record_bounds = Bounds(self.longest_record, self.tokenizer.never_in_record)

    def write(self, records: Sequence[Record], search: SearchSettings, batch_size: int, wanted: int) -> list[Written]:
        tokenizers = [self.tokenizer.for_item(record.strings()) for record in records]
        sources = [own.encode_record(own.arrange(record)) for own, record in zip(tokenizers, records, strict=True)]
        stand_ins = self.tokenizer.stand_ins
        generator = Covering(self.generator, stand_ins, stand_ins) if stand_ins else self.generator
        direction = Direction(generator, self.text_bounds, search, self.config.tokens.max_length)
        written = []
        for own, (ids, problems) in zip(tokenizers, direction.run(sources, batch_size), strict=True):
            text = own.decode_text(ids)
            written.append(Written(text, [*problems, *([_unchecked(text)] if ids else [])]))
        return written

    def text_parser(self, search: SearchSettings) -> SequenceParser:
        direction = Direction(self.parser, self.record_bounds, search, self.config.tokens.max_length)
        return SequenceParser(direction, self.tokenizer)

    def check(self, records: Sequence[Record], texts: Sequence[str], batch_size: int) -> list[list[Problem]]:
        """This parser guesses, so it is no judge."""
        return [[_unchecked(text)] for text in texts]

    def particulars(self) -> tuple[dict[str, Any], dict[str, bytes]]:
        return {"longest_record": self.longest_record}, {}


def _unchecked(text: str) -> Problem:
    return Problem(kind="unchecked" if text.strip() else "empty")


def train_sequence(run: RecordRun) -> SequenceSystem:
    config = run.config
    tokenizer = run.borrowed_tokenizer(list(summarise(run.material.all_records()))) or run.material.learn_tokenizer(
        config.tokens
    )
    examples = run.material.encode(tokenizer, config.tokens.max_length)
    system = SequenceSystem(
        method=run.method,
        network=run.network,
        config=config,
        tokenizer=tokenizer,
        longest_text=int(HEADROOM * max(map(len, [*(pair.text for pair in examples.pairs), *examples.texts]))),
        longest_record=int(HEADROOM * max(map(len, [*(pair.record for pair in examples.pairs), *examples.records]))),
    )
    task = Task(
        system.generator,
        system.parser,
        system.text_bounds,
        system.record_bounds,
        examples,
        config.training,
        len(tokenizer),
        on_ids(run.reward, tokenizer) if run.reward else None,
    )
    stages = joint_stages(task, config.joint) if run.method == "joint" else paired_stages(task)
    run.train(system, system.networks, stages, run.budget)

    if system.training["stage"] != stages[-1].name:
        run.say("The run ended in its warm-up, before any unpaired data was used. Resume it with more to spend.")
    if (lowest := min(entry["dev_loss"] for entry in system.log if entry["best"])) < system.training["dev_loss"]:
        run.say(
            f"The warm-up reached a lower development loss ({lowest:.3f}) than joint learning did. "
            "For these data, --method paired may do better."
        )
    return system

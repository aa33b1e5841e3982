"""The paper's system: two sequence-to-sequence networks that share a tokenizer and no weights."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from sayback.checking.checker import STRICT, Witnesses
from sayback.checking.problems import Problem
from sayback.checking.verdict import Verdict
from sayback.joint.parser import Direction, SequenceParser
from sayback.joint.writer import MODEL, further_writers
from sayback.networks.catalogue import network_kind
from sayback.networks.search.slot_constraints import SlotConstraints
from sayback.networks.search.strategy import SearchSettings
from sayback.networks.search.targets import Bounds
from sayback.records import Record
from sayback.system import System, Written
from sayback.text.language import ENGLISH
from sayback.writing.loop import Attempt, Draft, go_on


@dataclass(kw_only=True)
class SequenceSystem(System):
    """Its parser guesses, so it is no witness. Its texts are checked like anyone's, by `checker`."""

    longest_record: int
    checker: Witnesses = field(default_factory=lambda: Witnesses(lambda _: None, {}))

    def __post_init__(self) -> None:
        super().__post_init__()
        self.parser = network_kind(self.network).make(len(self.tokenizer), self.config.network, {})
        self.networks["parser"] = self.parser
        self.text_bounds = Bounds(self.longest_text, self.tokenizer.never_in_text)
        self.record_bounds = Bounds(self.longest_record, self.tokenizer.never_in_record)

    @property
    def signature(self) -> str:
        return self.checker.signature

    def write(self, records: Sequence[Record], search: SearchSettings, batch_size: int, wanted: int) -> list[Written]:
        """The generator's best text if it passes the check. Otherwise, where there is a judge, search on."""
        checker, drafts = replace(self.checker, strictness=STRICT), list(map(Draft, records))
        best = self.best_texts(records, search, batch_size)
        verdicts = checker.check(records, [text for text, _ in best])
        for draft, (text, problems), verdict in zip(drafts, best, verdicts, strict=True):
            verdict = verdict.after(problems) if text else Verdict(problems or verdict.problems)
            draft.attempts.append(Attempt(text, verdict, MODEL))
            draft.passed += [] if verdict.problems else draft.attempts
        if checker.judges(ENGLISH):
            within_limits = [draft for draft, (_, problems) in zip(drafts, best, strict=True) if not problems]
            go_on(
                within_limits,
                further_writers(self._writing(search), self.parser, self.tokenizer, wanted),
                checker,
                wanted,
            )
        return [Written.of(draft, []) for draft in drafts]

    def best_texts(
        self, records: Sequence[Record], search: SearchSettings, batch_size: int
    ) -> list[tuple[str, list[Problem]]]:
        """The generator's raw output for each record, which is what the paper scores, and what went wrong."""
        tokenizers = [self.tokenizer.for_item(record.strings()) for record in records]
        sources = [own.encode_record(own.arrange(record)) for own, record in zip(tokenizers, records, strict=True)]
        found = zip(tokenizers, self._writing(search).run(sources, batch_size), strict=True)
        return [(own.decode_text(ids), list(problems)) for own, (ids, problems) in found]

    def _writing(self, search: SearchSettings) -> Direction:
        stand_ins = self.tokenizer.stand_ins
        generator = SlotConstraints(self.generator, stand_ins, stand_ins) if stand_ins else self.generator
        return Direction(generator, self.text_bounds, search, self.config.tokens.max_length)

    def samples(self, records: Sequence[Record]) -> list[str]:
        return [text for text, _ in self.best_texts(records, SearchSettings(beam=1), len(records) or 1)]

    def text_parser(self, search: SearchSettings) -> SequenceParser:
        direction = Direction(self.parser, self.record_bounds, search, self.config.tokens.max_length)
        return SequenceParser(direction, self.tokenizer)

    def check(
        self, records: Sequence[Record], texts: Sequence[str], batch_size: int, threshold: float | None = None
    ) -> list[Verdict]:
        return replace(self.checker, threshold=threshold).check(records, texts)

    def stored_extras(self) -> tuple[dict[str, Any], dict[str, bytes]]:
        return {"longest_record": self.longest_record}, {}

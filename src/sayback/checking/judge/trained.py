"""A `Judge` that is a DeBERTa-v3 base with a trained adapter."""

import hashlib
import threading
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

import torch

from sayback.checking.judge.fast import FastNetwork
from sayback.checking.judge.network import JudgeNetwork, Logits, collate, read_weights
from sayback.checking.judge.protocol import Answer, Question, Thresholds, Token
from sayback.checking.judge.tokens import MOST_TOKENS, Encoded, JudgeTokenizer
from sayback.checking.quantised import is_fast_here
from sayback.errors import SaybackError
from sayback.text.batching import by_length

_BATCH_TOKENS = {"cpu": 384, "cuda": 16_384}  # on a CPU, more only miss the cache
_LINKS = 3  # kept for each token
_SAMPLE = 1 << 20  # bytes
WHOLE_BASE = "Give a whole copy of the base that the adapter was trained on."


@dataclass
class TrainedJudge:
    """It loads its files on first use. With `is_exact`, it runs in float32 even where 8-bit integers are faster."""

    name: str
    base: Path
    adapter: Path
    thresholds: Thresholds
    device: torch.device
    is_exact: bool = False
    _loading: threading.Lock = field(default_factory=threading.Lock, init=False)

    @cached_property
    def version(self) -> str:
        parts = checksum_of(self.base / "model.safetensors"), checksum_of(self.adapter), self.thresholds
        return hashlib.sha256(repr(parts).encode()).hexdigest()[:8]

    def lengths(self, strings: Sequence[str]) -> list[int]:
        return self._tokenizer.lengths(strings)

    @torch.inference_mode()
    def ask(self, questions: Sequence[Question]) -> list[Answer]:
        inputs = [self._tokenizer.encode(*question) for question in questions]
        if any(len(encoded.ids) > MOST_TOKENS for encoded in inputs):
            raise ValueError(f"a question for the judge has more than {MOST_TOKENS} tokens")
        answers: dict[int, Answer] = {}
        for batch in by_length([len(encoded.ids) for encoded in inputs], _BATCH_TOKENS[self.device.type]):
            with self._loading:
                network = self._network
            for number, logits in zip(batch, network([inputs[number] for number in batch]), strict=True):
                answers[number] = _answer(questions[number], inputs[number], logits)
        return [answers[number] for number in range(len(questions))]

    @cached_property
    def _tokenizer(self) -> JudgeTokenizer:
        try:
            return JudgeTokenizer(self.base)
        except Exception as error:  # the library raises nothing narrower
            raise SaybackError(f"the judge's tokenizer cannot be read ({error})", WHOLE_BASE, self.base) from error

    @cached_property
    def _network(self) -> Callable[[Sequence[Encoded]], list[Logits]]:
        try:
            with torch.random.fork_rng([]):
                if is_fast_here(self.device) and not self.is_exact:
                    return FastNetwork(self.base, self.adapter)
                network = JudgeNetwork(dict(read_weights(self.base, self.adapter))).eval()
        except Exception as error:  # a damaged file, or weights of other shapes
            raise SaybackError(f"the judge's weights cannot be read ({error})", WHOLE_BASE, self.base) from error
        network.to(self.device)

        def run(inputs: Sequence[Encoded]) -> list[Logits]:
            if self.device.type == "cpu" and len(inputs) > 1:  # padding would change the order of the sums
                return [logits for encoded in inputs for logits in run([encoded])]
            arguments = {name: tensor.to(self.device) for name, tensor in collate(inputs).items()}
            classes, rests_on, stated = (tensor.cpu() for tensor in network(**arguments))
            return list(map(Logits, classes.split(1), rests_on.split(1), stated.split(1)))

        return run


def checksum_of(weights: Path) -> str:
    """Tell files of weights apart by their ends, which training changes like all the rest."""
    with weights.open("rb") as file:
        file.seek(max(0, weights.stat().st_size - _SAMPLE))
        return hashlib.sha256(file.read()).hexdigest()[:8]


def _answer(question: Question, encoded: Encoded, logits: Logits) -> Answer:
    own, paths = slice(encoded.first, encoded.first + len(encoded.places)), [leaf.path for leaf in question.line.leaves]
    rests_on = logits.rests_on[0, own, : len(paths)].softmax(-1)
    chances, leaves = (part.tolist() for part in rests_on.topk(min(_LINKS, rests_on.shape[-1])))
    classes = logits.classes[0, own].softmax(-1).tolist()
    tokens = [
        Token(*place, *chance[1:], tuple(zip(map(paths.__getitem__, own_leaves), own_chances, strict=True)))  # type: ignore[call-arg]
        for place, chance, own_leaves, own_chances in zip(encoded.places, classes, leaves, chances, strict=True)
    ]
    return Answer(tokens, dict(zip(paths, logits.stated[0].sigmoid().tolist(), strict=False)))

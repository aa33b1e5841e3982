"""The peer of `grounded`: T5-small, fine-tuned through Transformers on the same pairs.

Each learning rate trains for one round, and the one with the best development BLEU goes on. The round with the best
development BLEU is scored. So the peer also has the use of development pairs, which `grounded` does not.
"""

import copy
import random
import sys
import time
from statistics import fmean

import torch
from transformers import AutoModelForSeq2SeqLM, AutoTokenizer

from benchmarks import judging, machine, tables
from sayback.corpora.splits import split
from sayback.devices import mixed_precision
from sayback.files.item import Pair
from sayback.records import Record
from sayback.records.objects import format_line, parse_json
from sayback.scoring.alignment import group_pairs

NAME = "google-t5/t5-small"
LEARNING_RATES = (3e-4, 1e-3, 3e-3)
BATCH = 8
DEV_RECORDS = 64

Example = tuple[str, str]  # a source and its target


class Peer:
    def __init__(self, learning_rate: float, seed: int, precision: str = "fp32") -> None:
        torch.manual_seed(seed)
        self.learning_rate, self._precision = learning_rate, precision
        self.tokenizer, self.network = AutoTokenizer.from_pretrained(NAME), AutoModelForSeq2SeqLM.from_pretrained(NAME)
        self._optimiser = torch.optim.AdamW(self.network.parameters(), learning_rate, fused=True)
        self._stream = random.Random(seed)

    def train(self, pairs: list[Pair], epochs: int) -> None:
        for _ in range(epochs):
            for batch in self.batches([(format_line(pair.record), pair.text) for pair in pairs]):
                self.step(batch)

    def generate(self, records: list[Record], beam: int = 1) -> list[str]:
        return self.translate(list(map(format_line, records)), beam)

    def batches(self, examples: list[Example]) -> list[list[Example]]:
        ordered = sorted(examples, key=lambda example: len(example[1]) * self._stream.uniform(0.8, 1.2))
        batches = [ordered[start : start + BATCH] for start in range(0, len(ordered), BATCH)]
        return self._stream.sample(batches, len(batches))

    def step(self, batch: list[Example]) -> None:
        sources, targets = map(list, zip(*batch, strict=True))
        labels = self._encode(targets)["input_ids"]
        labels[labels == self.tokenizer.pad_token_id] = -100
        with mixed_precision(self.network.device, self._precision):
            loss = self.network.train()(**self._encode(sources), labels=labels).loss
        loss.backward()
        torch.nn.utils.clip_grad_norm_(self.network.parameters(), 1.0)
        self._optimiser.step()
        self._optimiser.zero_grad()

    def translate(self, sources: list[str], beam: int = 1) -> list[str]:
        self.network.eval()
        order = sorted(range(len(sources)), key=lambda number: len(sources[number]))
        texts = {}
        for start in range(0, len(order), 32):
            batch = order[start : start + 32]
            ids = self.network.generate(**self._encode([sources[n] for n in batch]), num_beams=beam, max_new_tokens=128)
            texts.update(zip(batch, self.tokenizer.batch_decode(ids, skip_special_tokens=True), strict=True))
        return [texts[number] for number in range(len(sources))]

    def _encode(self, strings: list[str]) -> dict[str, torch.Tensor]:
        return dict(self.tokenizer(strings, padding=True, return_tensors="pt"))


def publish(report: tables.Report) -> None:
    judging.publish_run(judging.run_label("T5-small", report["arguments"], epochs=5, rounds=4, beam=4), report)


def main() -> None:
    parser = judging.argument_parser(__doc__)
    parser.add_argument("--epochs", type=int, default=5, help="in a round")
    parser.add_argument("--rounds", type=int, default=4)
    parser.add_argument("--beam", type=int, default=4)
    arguments = parser.parse_args()
    corpus = judging.read(arguments.corpus, arguments.folder)
    pairs = split(corpus["train"], arguments.pairs, "disjoint", arguments.seed).pairs
    dev = random.Random(0).sample(list(zip(*group_pairs(corpus["dev"]), strict=True)), DEV_RECORDS)

    def after_a_round(peer: Peer) -> float:
        peer.train(pairs, arguments.epochs)
        score = judging.bleu(peer.generate([record for record, _ in dev]), [references for _, references in dev])
        print(f"learning rate {peer.learning_rate}: development BLEU {score:.3f}", file=sys.stderr, flush=True)
        return score

    began = time.monotonic()
    peers = (Peer(rate, arguments.seed) for rate in LEARNING_RATES)
    best, peer = max(((after_a_round(peer), peer) for peer in peers), key=lambda trial: trial[0])
    weights, rounds = copy.deepcopy(peer.network.state_dict()), 1
    for number in range(2, arguments.rounds + 1):
        if (score := after_a_round(peer)) > best:
            best, weights, rounds = score, copy.deepcopy(peer.network.state_dict()), number
    peer.network.load_state_dict(weights)
    scores = {"seconds": time.monotonic() - began, "peak_gigabytes": machine.peak_gigabytes()}
    scores |= {"learning_rate": peer.learning_rate, "epochs": rounds * arguments.epochs}

    records, references = group_pairs(corpus[arguments.score_on])
    texts = peer.generate(records, arguments.beam)
    judging.keep(arguments.texts, judging.as_results(records, texts))
    scores |= judging.judge(arguments.corpus, records, texts, references)
    if arguments.corpus == "e2e":
        renamed = judging.with_new_names(records)[::5]
        texts = peer.generate(list(map(parse_json, renamed)), arguments.beam)
        scores["new_name_exact"] = fmean(record["name"] in text for record, text in zip(renamed, texts, strict=True))
    tables.report(arguments, scores, publish)


if __name__ == "__main__":
    main()

"""T5-small under CTranslate2, in int8: the peer of the speed benchmark."""

import tempfile
import time
from pathlib import Path

import ctranslate2
from transformers import AutoTokenizer

from benchmarks.peer import Peer
from sayback.files.item import Pair
from sayback.records import Record
from sayback.records.objects import format_line

BATCHES = 32, 128, 256


def make_peer(folder: Path, pairs: list[Pair]) -> None:
    peer = Peer(3e-4, seed=0)
    peer.train(pairs, epochs=10)
    with tempfile.TemporaryDirectory() as scratch:
        peer.network.save_pretrained(scratch)
        peer.tokenizer.save_pretrained(scratch)
        ctranslate2.converters.TransformersConverter(scratch).convert(str(folder), quantization="int8")
    peer.tokenizer.save_pretrained(folder / "tokenizer")


def peer_speed(folder: Path, records: list[Record], cores: int, batch: int) -> float:
    """Texts a second."""
    tokenizer = AutoTokenizer.from_pretrained(folder / "tokenizer")
    peer = ctranslate2.Translator(str(folder), compute_type="int8", inter_threads=cores, intra_threads=1)

    def generate(records: list[Record]) -> list[str]:
        sources = list(map(tokenizer.convert_ids_to_tokens, tokenizer(list(map(format_line, records))).input_ids))
        results = peer.translate_batch(sources, max_batch_size=batch, beam_size=1, max_decoding_length=128)
        return [tokenizer.convert_tokens_to_string(result.hypotheses[0]) for result in results]

    generate(records[: 2 * cores])
    began = time.perf_counter()
    texts = generate(records)
    return len(texts) / (time.perf_counter() - began)


def best_batch(folder: Path, records: list[Record], cores: int) -> int:
    return max(BATCHES, key=lambda batch: peer_speed(folder, records, cores, batch))

"""The CPU time of `sayback.check` for a text on one core, against ModernBERT-base as a token classifier in float32.

That is LettuceDetect's network. Its weights here are random, which does not change its speed, and it is given as many
tokens as the judge reads. `sayback.check` is timed whole: reading the record, the judge, the exact values, the result.
"""

import argparse
import random
import time
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from statistics import median

import torch

import sayback
from benchmarks import faithfulness, machine, tables
from sayback.checking.judge.loading import open_judge
from sayback.checking.tree import RecordTree
from sayback.records.nested import parse_any
from sayback.text.language import ENGLISH

_SETS = "prose-en", "more-prose-en", "webnlg-en", "wikidata", "businesses", "phones", "phones-2025"
_LENGTHS, _TIMED = (165, 1000), 15


def cpu_seconds(work: Callable[[], object]) -> float:
    began = time.process_time()
    work()
    return time.process_time() - began


def long_pair(facts: int, words: int) -> tuple[dict, str]:
    """Model-written, by rule."""
    parts = [{"code": f"K{number}", "weight": f"{number + 1} g"} for number in range(facts // 2)]
    return {"name": "Orlo", "parts": parts}, " ".join(
        f"Its part {each['code']} weighs {each['weight']} in all." for each in parts[: words // 8]
    )


def publish(report: tables.Report) -> None:
    scores = report["scores"]
    columns: tables.Columns = {
        "`check`": ("own", lambda seconds: f"{1000 * seconds:,.0f} ms"),
        "ModernBERT-base": ("peer", lambda seconds: f"{1000 * seconds:,.0f} ms"),
        "Ratio": ("ratio", "{:.1f}"),
    }
    tables.publish("checking-speed", [{"Tokens": f"{n:,}"} | tables.cells(columns, scores[str(n)]) for n in _LENGTHS])
    columns = {
        "Memory": ("peak_gigabytes", "{:.2f} GB"),
        "Same verdict as in float32": ("same_verdicts", "{:.1%}"),
        "Results that change with the batch": ("changed_by_the_batch", "{:,}"),
        "4,000 facts, 400 words": ("seconds_for_400_words", tables.seconds),
        "4,000 facts, 4,000 words": ("seconds_for_4000_words", tables.seconds),
    }
    tables.publish("checking-cost", [{"Texts": f"{scores['texts']:,}"} | tables.cells(columns, scores)])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--from", dest="folder", type=Path, required=True, help="holds faithfulness")
    parser.add_argument("--sample", type=int, default=100, help="texts of each set of short records; a fifth of others")
    parser.add_argument("--score-on", choices=("test", "dev"), default="test")
    tables.add_option(parser)
    arguments = parser.parse_args()
    torch.set_num_threads(1)
    judge = open_judge(None, ENGLISH, torch.device("cpu"))

    def tokens(pair: tuple[object, str]) -> int:
        tree = RecordTree(parse_any(pair[0]))
        return sum(judge.lengths([tree.line(tree.shown).text, pair[1]])) + 3

    sets = {
        name: [(row["record"], row["text"]) for row in faithfulness.read(name, arguments.score_on, arguments.folder)]
        for name in _SETS
    }
    sample = {
        name: random.Random(0).sample(pairs, arguments.sample // (5 if name in _SETS[-3:] else 1))
        for name, pairs in sets.items()
    }

    def results(**options: object) -> list[sayback.Result]:
        return [
            result
            for name, pairs in sample.items()
            for result in sayback.check(pairs, allow=faithfulness.ALLOWED[name], **options)
        ]

    fast = results()
    scores = {"texts": len(fast), "changed_by_the_batch": sum(map(sayback.Result.__ne__, fast, results(batch_size=1)))}
    for words in (400, 4000):
        scores[f"seconds_for_{words}_words"] = cpu_seconds(partial(sayback.check, [long_pair(4000, words)]))
    scores["peak_gigabytes"] = machine.peak_gigabytes()

    from transformers import ModernBertConfig, ModernBertForTokenClassification

    peer = torch.inference_mode()(ModernBertForTokenClassification(ModernBertConfig()).eval())
    sized = [(tokens(pair), pair) for pairs in sets.values() for pair in pairs]
    for length in _LENGTHS:
        nearest = sorted(sized, key=lambda each: abs(each[0] - length))[:_TIMED]
        own = median(cpu_seconds(partial(sayback.check, [pair])) for _, pair in nearest)
        theirs = median(cpu_seconds(partial(peer, torch.randint(5, 5000, (1, count)))) for count, _ in nearest)
        scores[str(length)] = {"own": own, "peer": theirs, "ratio": theirs / own}
    exact = results(judge=replace(judge, is_exact=True))
    scores["same_verdicts"] = sum(one.verified == other.verified for one, other in zip(fast, exact, strict=True)) / len(
        fast
    )
    tables.report(arguments, scores, publish)


if __name__ == "__main__":
    main()

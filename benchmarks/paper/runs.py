"""One run of the grid: trained, or resumed where it stopped, then scored. Its result is a file."""

import json
import random
import shutil
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import torch

import sayback
from benchmarks import judging, machine
from benchmarks.checkers.errors import slot_error
from benchmarks.paper.grid import AS_PUBLISHED, CONFIGS, DEFAULTS, FILTER, Run
from sayback.corpora.films import as_in_the_paper
from sayback.corpora.splits import split
from sayback.files.atomic import replacing
from sayback.files.item import Pair
from sayback.files.reading import read_pairs
from sayback.records.objects import format_line, parse_json
from sayback.scoring.alignment import group_pairs
from sayback.scoring.meteor import meteor_by_item
from sayback.scoring.slots import score_records
from sayback.scoring.texts import score_texts
from sayback.training.checkpoint import CHECKPOINT

SMALL = {
    "network": {"embedding": 64, "hidden": 128, "encoder_layers": 1, "decoder_layers": 1},
    "tokens": {"vocabulary": 1000},
    "training": {"learning_rate": 0.003, "dev_size": 500},
}
_SMALL_FILMS_TEST = 1000  # pairs


@dataclass(frozen=True)
class Setup:
    out: Path
    corpora: Path | None
    company: Path | None  # takes the films' place
    is_full: bool
    minutes: float | None
    score_on: str
    threads: int
    is_checked: bool = False

    @property
    def folder(self) -> Path:
        """Runs of another size or budget are not taken for these."""
        budget = f"-{self.minutes:g}min-x{self.threads}" if self.minutes else ""
        return self.out / f"{'full' if self.is_full else 'small'}{budget}"

    def folder_of(self, run: Run) -> Path:
        return self.folder / (run.name.replace("films", "company") if self.company else run.name)

    def result_file(self, run: Run) -> Path:
        return self.folder_of(run) / f"{self.score_on}{'-checked' * self.is_checked}.json"


def attempt(run: Run, setup: Setup) -> str:
    """One run's failure does not stop the others."""
    try:
        _finish(run, setup)
    except sayback.SaybackError as error:
        return f"{run.name} failed: {error}"
    return f"{run.name} is finished."


def _finish(run: Run, setup: Setup) -> None:
    torch.set_num_threads(setup.threads)
    if is_company := run.corpus == "films" and setup.company is not None:
        corpus = dict(
            zip(
                ("train", "dev", "test"),
                as_in_the_paper(read_pairs(sayback.Input(setup.company, numbered=True))),
                strict=True,
            )
        )
    else:
        corpus = judging.read(run.corpus, setup.corpora)
    model, pairs = _trained(run, setup, corpus), corpus[setup.score_on]
    if run.corpus == "films" and not setup.is_full:
        pairs = random.Random(0).sample(pairs, min(len(pairs), _SMALL_FILMS_TEST))
    result = _scored(model, None if is_company else run.corpus, pairs) | {"share": run.pairs / len(corpus["train"])}
    if setup.is_checked:
        result["scores"] |= _checked(sayback.load(setup.folder_of(run)), None if is_company else run.corpus, pairs)
    result["corpus"] = f"{setup.company if is_company else run.corpus}, {len(pairs):,} {setup.score_on} pairs"
    result |= {"training": model.training, "peak_gigabytes": machine.peak_gigabytes(), "machine": machine.describe()}
    with replacing(setup.result_file(run)) as temporary:
        temporary.write_text(json.dumps(result), encoding="utf-8")


def _trained(run: Run, setup: Setup, corpus: dict[str, list[Pair]]) -> sayback.Model:
    folder = setup.folder_of(run)
    if any(folder.glob("dev*.json")) or any(folder.glob("test*.json")):
        return sayback.load(folder, judge=_judge(run))
    if run.base and not folder.exists():
        _trained(run.base, setup, corpus)
        shutil.copytree(setup.folder_of(run.base), folder)
    pairs = run.pairs or round(0.3 * len(corpus["train"]))
    parts = split(corpus["train"], pairs, "paper", run.seed, similar=run.corpus == "films")
    config: dict[str, dict[str, Any]] = {}
    sizes = {} if setup.is_full or run.method == "grounded" else SMALL
    for layer in (sizes, {} if run.option in (DEFAULTS, FILTER) else AS_PUBLISHED, CONFIGS.get(run.option, {})):
        config |= {name: config.get(name, {}) | section for name, section in layer.items()}
    is_resumed = (folder / CHECKPOINT).exists()
    model = sayback.train(
        [pair[:2] for pair in parts.pairs],
        parts.records,
        parts.texts,
        None if run.method == "grounded" else [pair[:2] for pair in corpus["dev"]],
        out=folder,
        method=run.method,
        weights=run.weights,
        minutes=None if run.method == "grounded" or run.steps else setup.minutes,  # grounded's defaults take less
        steps=run.steps,
        seed=run.seed,
        judge=None if run.option == FILTER else _judge(run),
        config=config,
        resume=is_resumed,
        overwrite=not is_resumed,
        quiet=True,
    )
    if model.training["stopped"] == "interrupted":
        raise KeyboardInterrupt
    return sayback.load(folder, judge=_judge(run))


def _judge(run: Run) -> str | None:
    """The paper's tables score the raw texts, whatever their verdicts."""
    return None if run.method == "grounded" else "none"


def _scored(model: sayback.Model, checker: str | None, pairs: list[Pair]) -> dict[str, Any]:
    records, references = group_pairs(pairs)
    texts = [result.text for result in model.generate(records)]
    parsed = [parse_json(result.record) for result in model.parse([pair.text for pair in pairs])]
    meteors, meteor = meteor_by_item(texts, references)
    scores = score_texts(texts, references, with_meteor=False) | {"meteor": meteor}
    scores |= score_records(parsed, [model._system.comparable(pair.record) for pair in pairs])
    scores["slot_error"] = slot_error(judging.find_errors(checker, records, texts)) if checker else None
    items = {"records": list(map(format_line, records)), "references": references, "texts": texts, "meteors": meteors}
    return {"scores": scores, **items}


def _checked(model: sayback.Model, checker: str | None, pairs: list[Pair]) -> dict[str, Any]:
    """The scores of what `generate` gives with the judge. The slot error is of the verified texts alone."""
    records, references = group_pairs(pairs)
    model.warm_up()
    began = time.process_time()
    results = model.generate(records)
    seconds, texts = (time.process_time() - began) / len(records), [result.text for result in results]
    errors = judging.find_errors(checker, records, texts) if checker else []
    verified = [found for found, result in zip(errors, results, strict=False) if result.verified]
    return {
        "verified": judging.shares(results)["verified"],
        "checked_bleu": judging.bleu(texts, references),
        "checked_slot_error": slot_error(errors) if errors else None,
        "verified_slot_error": slot_error(verified) if verified else None,
        "checked_seconds": seconds,
        "checked_results": [result.to_dict() for result in results],
    }

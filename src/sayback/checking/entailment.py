"""A pretrained entailment model as the judge: choosing it, getting it, and running it."""

import hashlib
import json
import logging
import os
from collections.abc import Callable, Iterator, Sequence
from functools import cache, cached_property, partial
from pathlib import Path
from typing import Any

import torch
from torch import Tensor

from sayback.checking.cited import SourceChecker
from sayback.checking.deberta import Deberta
from sayback.checking.judge import Judge, JudgeAnswer, Question
from sayback.checking.quantised import is_fast_here
from sayback.errors import SaybackError
from sayback.hub import fetching, load_model, load_tokenizer
from sayback.option_names import option
from sayback.text.language import ENGLISH, Language

ENGLISH_JUDGE = "MoritzLaurer/DeBERTa-v3-base-mnli-fever-anli"
MULTILINGUAL_JUDGE = "MoritzLaurer/mDeBERTa-v3-base-mnli-xnli"
NO_JUDGE = "none"
JUDGE_VARIABLE = "SAYBACK_JUDGE"

JudgeChoice = str | os.PathLike[str] | Judge | None

_FILES = ["*.json", "*.safetensors", "*.model", "vocab.txt", "merges.txt"]
_TOKENIZERS = "tokenizer.json", "vocab.txt", "vocab.json"
_LONGEST = 512  # tokens in a question
_BATCH_TOKENS = {"cpu": 512, "cuda": 16_384}
# Tokens. A question gets the same padding in any batch, so that its floating-point sums keep their order.
_PADDED_TO = 8
_SAMPLE = 1 << 20  # bytes of each weights file that are hashed for the version

_log = logging.getLogger(__name__)


def open_judge(choice: JudgeChoice, language: Language, device: torch.device) -> Judge | None:
    """Get the judge that `choice` names: a hub name, a folder, a `Judge` itself, or "none", which gives None.

    The default is the one that `SAYBACK_JUDGE` names, or else the usual one for `language`. The model is downloaded
    now, and loaded on first use.
    """
    if not (choice is None or isinstance(choice, str | os.PathLike)):
        return choice
    usual = ENGLISH_JUDGE if language is ENGLISH else MULTILINGUAL_JUDGE
    source = os.fspath(choice or os.environ.get(JUDGE_VARIABLE) or usual)
    if source.casefold() == NO_JUDGE:
        return None
    return _shared(source, Path(source).resolve() if Path(source).is_dir() else None, device)


def source_checker(choice: JudgeChoice, device: torch.device) -> SourceChecker:
    """A checker of English sentences against their sources, which opens its judge on first use."""
    return SourceChecker(partial(open_judge, choice, ENGLISH, device))


@cache
def _shared(source: str, folder: Path | None, device: torch.device) -> "EntailmentModel":
    """One copy serves all the models in a process."""
    if folder and not _is_whole(folder):
        remedy = "Give a folder with config.json, the weights as safetensors, and the tokenizer."
        raise SaybackError("the folder holds no whole model for the judge", remedy, source)
    return EntailmentModel(folder.name if folder else source, folder or _download(source), device)


def _download(name: str) -> Path:
    """Return the model's folder in the hub cache, downloading it only if it is not there yet."""
    import huggingface_hub as hub

    remedy = (
        f"With a network, run `hf download {name} --local-dir judge`, and give that folder with {option('judge')}. "
        f"To go without a judge, give {option('judge', NO_JUDGE)}."
    )
    try:
        if isinstance(config := hub.try_to_load_from_cache(name, "config.json"), str) and _is_whole(
            Path(config).parent
        ):
            return Path(config).parent
        _log.warning("Downloading the judge, %s. This happens once.", name)
        hub.utils.enable_progress_bars()  # type: ignore[attr-defined]
        folder = Path(hub.snapshot_download(name, allow_patterns=_FILES, ignore_patterns="*/*"))
    except Exception as error:  # the hub's client raises its own errors, its HTTP library's and the system's
        reason = str(error).strip().partition("\n")[0].rstrip(".")
        raise SaybackError(f"the judge cannot be downloaded ({reason})", remedy, name) from error
    if not _is_whole(folder):
        raise SaybackError("the judge's weights or its tokenizer are not to be had", remedy, name)
    return folder


def _is_whole(folder: Path) -> bool:
    has_tokenizer = any((folder / name).is_file() for name in _TOKENIZERS)
    return has_tokenizer and (folder / "config.json").is_file() and any(folder.glob("*.safetensors"))


class EntailmentModel:
    """Any sequence classifier of the Transformers library that has the label "entailment"."""

    def __init__(self, name: str, folder: Path, device: torch.device, *, is_quantised: bool = False) -> None:
        self.name, self._folder, self._device, self._is_quantised = name, folder, device, is_quantised
        digest = hashlib.sha256()
        for path in sorted(folder.glob("*.safetensors")):
            with path.open("rb") as file:
                file.seek(max(0, path.stat().st_size - _SAMPLE))
                digest.update(file.read())
        self.version = digest.hexdigest()[:8] + ("-int8" if is_quantised else "")

    def fast(self) -> "EntailmentModel":
        """This judge quantised to 8-bit integers, where that is faster and has been tested; otherwise itself."""
        return self._fast

    @cached_property
    def _fast(self) -> "EntailmentModel":
        with fetching(self.name):
            is_deberta = json.loads((self._folder / "config.json").read_bytes()).get("model_type") == "deberta-v2"
        if self._is_quantised or not (is_deberta and is_fast_here(self._device)):
            return self
        return EntailmentModel(self.name, self._folder, self._device, is_quantised=True)

    def ask(self, questions: Sequence[Question]) -> list[JudgeAnswer]:
        """Answer the questions, splitting long inputs into windows.

        Every window of the hypothesis must follow from some window of the premise.
        """
        if not questions:
            return []
        room = min(_LONGEST, self._tokenizer.model_max_length) - self._tokenizer.num_special_tokens_to_add(pair=True)
        grids = [
            [
                [Question(premise, hypothesis) for premise, _ in self._windows(question.premise, room - length)]
                for hypothesis, length in self._windows(question.hypothesis, room // 2)
            ]
            for question in questions
        ]
        parts = list(dict.fromkeys(part for grid in grids for row in grid for part in row))
        answers = dict(zip(parts, self._run(parts), strict=True))
        rows = ([[answers[part] for part in row] for row in grid] for grid in grids)
        best = ([max(row) for row in grid] for grid in rows)
        return [JudgeAnswer(min(each.entailed for each in own), max(each.contradicted for each in own)) for own in best]

    def _windows(self, text: str, room: int) -> list[tuple[str, int]]:
        """Split a text into windows of at most `room` tokens that overlap by a quarter, each with its length."""
        offsets = self._tokenizer(text, add_special_tokens=False, return_offsets_mapping=True, verbose=False)[
            "offset_mapping"
        ]
        if len(offsets) <= room:
            return [(text, len(offsets))]
        size = room - room // 16  # a part that begins inside a word may take more tokens than it did there
        windows = (offsets[first : first + size] for first in range(0, len(offsets) - size // 4, size - size // 4))
        return [(text[window[0][0] : window[-1][1]], room) for window in windows]

    @torch.inference_mode()
    def _run(self, questions: list[Question]) -> list[JudgeAnswer]:
        encoded = self._tokenizer(*map(list, zip(*questions, strict=True)), verbose=False)
        classify, entailment, contradiction = self._classifier
        answers: dict[int, JudgeAnswer] = {}
        lengths = [-(-len(ids) // _PADDED_TO) * _PADDED_TO for ids in encoded["input_ids"]]
        for batch in _batches(lengths, _BATCH_TOKENS[self._device.type]):
            rows = {key: [values[number] for number in batch] for key, values in encoded.items()}
            padded = self._tokenizer.pad(rows, pad_to_multiple_of=_PADDED_TO, return_tensors="pt", verbose=False).to(
                self._device
            )
            for number, chances in zip(batch, classify(**padded).softmax(dim=-1).tolist(), strict=True):
                against = 0.0 if contradiction is None else chances[contradiction]
                answers[number] = JudgeAnswer(round(chances[entailment], 3), round(against, 3))
        return [answers[number] for number in range(len(questions))]

    @cached_property
    def _tokenizer(self) -> Any:
        with fetching(self.name):  # "[SEP]" in a user's text stays text
            return load_tokenizer(self._folder, split_special_tokens=True)

    @cached_property
    def _classifier(self) -> tuple[Callable[..., Tensor], int, int | None]:
        """The function that gives the logits, and the label indices of entailment and, if it has one, contradiction."""
        with fetching(self.name), torch.random.fork_rng([]):
            model = load_model("AutoModelForSequenceClassification", self._folder)
            labels = {label.casefold(): number for number, label in model.config.id2label.items()}
            if "entailment" not in labels:
                raise SaybackError("this is no entailment model", f"Choose one such as {ENGLISH_JUDGE}.")
        model = model.to(self._device)
        classify = (
            Deberta(model, is_quantised=self._is_quantised)
            if Deberta.fits(model.config)
            else lambda **inputs: model(**inputs).logits
        )
        return classify, labels["entailment"], labels.get("contradiction")


def _batches(lengths: Sequence[int], tokens: int) -> Iterator[list[int]]:
    batch: list[int] = []
    for number in sorted(range(len(lengths)), key=lengths.__getitem__):
        if batch and (lengths[number] > lengths[batch[0]] or lengths[number] * len(batch) >= tokens):
            yield batch
            batch = []
        batch.append(number)
    yield batch

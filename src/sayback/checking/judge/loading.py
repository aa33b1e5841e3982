"""Choosing a judge, and getting its files.

A judge is a folder with `judge.toml`, and an adapter for each of the two tables in that file: `english` and
`multilingual`. A table names the adapter's base and gives its thresholds.
"""

import logging
import os
import tomllib
from collections.abc import Callable
from functools import cache, partial
from pathlib import Path
from typing import Any

import torch

from sayback.checking.judge.protocol import Judge, Thresholds
from sayback.checking.judge.trained import WHOLE_BASE, TrainedJudge, checksum_of
from sayback.errors import SaybackError
from sayback.hub import cached_folder
from sayback.option_names import option
from sayback.text.language import ENGLISH, Language

NO_JUDGE = "none"
JUDGE_VARIABLE = "SAYBACK_JUDGE"
SHIPPED = Path(__file__).parent / "weights" / "claims-1"

JudgeChoice = str | os.PathLike[str] | Judge | None
Judges = Callable[[Language], Judge | None]  # gives the judge for texts in a language

_MANIFEST = "judge.toml"
_BASE_FILES = "tokenizer.json", "model.safetensors"
_CHOICES = f"Give a folder with {_MANIFEST}, a copy of one of the judge's bases, or {NO_JUDGE}."

_log = logging.getLogger(__name__)


def judges(choice: JudgeChoice, device: torch.device) -> Judges:
    """The judges that `choice` names. Each is opened when it is first asked for."""
    return cache(partial(open_judge, choice, device=device))


def open_judge(choice: JudgeChoice, language: Language, device: torch.device) -> Judge | None:
    """Get the judge for texts in `language`. Its base is downloaded now, and loaded on first use.

    `choice` is a judge's folder, the hub name or a copy of a shipped adapter's base, a `Judge` itself, or "none", which
    gives None. The default is what `SAYBACK_JUDGE` names, or else the shipped judge.
    """
    if not (choice is None or isinstance(choice, str | os.PathLike)):
        return choice
    source = os.fspath(choice or os.environ.get(JUDGE_VARIABLE) or SHIPPED)
    if source.casefold() == NO_JUDGE:
        return None
    part = "english" if language is ENGLISH else "multilingual"
    if (Path(source) / _MANIFEST).is_file():
        return _open(Path(source).resolve(), part, None, device)
    return _open(SHIPPED, _part_with_base(source), Path(source).resolve() if Path(source).is_dir() else None, device)


def _part_with_base(source: str) -> str:
    """The shipped adapter whose base `source` names or holds. An adapter gives nonsense on any other base."""
    weights = Path(source) / "model.safetensors"
    for part, table in _manifest(SHIPPED).items():
        if source == table["base"] or (weights.is_file() and checksum_of(weights) == table["checksum"]):
            return part
    raise SaybackError("this is neither a judge nor the base of one", _CHOICES, source)


@cache  # one copy serves all the models in a process
def _open(folder: Path, part: str, base: Path | None, device: torch.device) -> TrainedJudge:
    tables = _manifest(folder)
    try:
        part = part if part in tables else "multilingual"
        name, revision, thresholds = tables[part]["base"], tables[part].get("revision"), tables[part]["thresholds"]
        base = base or (folder / name if (folder / name).is_dir() else _download(name, revision))
        judge = TrainedJudge(
            f"{folder.name}/{part}", base, folder / f"{part}.safetensors", Thresholds(**thresholds), device
        )
    except (KeyError, TypeError) as error:
        remedy = f"Give [{part}] a base, and thresholds as in the shipped judge."
        raise SaybackError(f"the judge is not fully described ({error})", remedy, folder / _MANIFEST) from None
    for path in (judge.adapter, *(base / name for name in _BASE_FILES)):
        if not path.is_file():
            raise SaybackError("this file of the judge is missing", _CHOICES, path)
    if tables[part].get("checksum") not in (None, checksum_of(base / "model.safetensors")):
        raise SaybackError("the base cannot be read as the one that the adapter was trained on", WHOLE_BASE, base)
    return judge


def _manifest(folder: Path) -> dict[str, Any]:
    try:
        return tomllib.loads((folder / _MANIFEST).read_text(encoding="utf-8"))
    except ValueError as error:
        raise SaybackError(f"it is not TOML ({error})", "Correct it.", folder / _MANIFEST) from None


def _download(name: str, revision: str | None) -> Path:
    """The base's folder in the hub's cache. Nothing goes to the network if it is there already."""
    import huggingface_hub as hub

    pinned = f" --revision {revision}" if revision else ""
    remedy = (
        f"With a network, run `hf download {name}{pinned} --local-dir judge`, and give that folder with "
        f"{option('judge')}. To go without a judge, give {option('judge', NO_JUDGE)}."
    )
    try:
        if cached := cached_folder(name, revision, _BASE_FILES):
            return cached
        _log.warning("Downloading the judge's base, %s. This happens once.", name)
        hub.utils.enable_progress_bars()  # type: ignore[attr-defined]
        return Path(hub.snapshot_download(name, revision=revision, allow_patterns=list(_BASE_FILES)))
    except Exception as error:  # the hub's client raises its own errors, its HTTP library's and the system's
        reason = str(error).strip().partition("\n")[0].rstrip(".")
        raise SaybackError(f"the judge's base cannot be downloaded ({reason})", remedy, name) from error

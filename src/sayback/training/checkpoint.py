"""Checkpoints: a run's position and weights, saved so that it can resume exactly."""

import json
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

import safetensors
import safetensors.torch

from sayback.errors import SaybackError
from sayback.files.atomic import replacing
from sayback.files.model_folder import MANIFEST, write_log
from sayback.option_names import option
from sayback.training.weights import Weights

FORMAT = 2
CHECKPOINT = "training/checkpoint.safetensors"
READER_CHECKPOINT = "training/reader.safetensors"
CHECKPOINTS = CHECKPOINT, READER_CHECKPOINT


@dataclass
class Position:
    """A run's state apart from its weights. Batches and random draws follow from the seed and the step."""

    step: int = 0
    seconds: float = 0.0
    stage: int = 0
    stage_step: int = 0
    best_loss: float | None = None  # within the stage
    stale: int = 0  # validations since the best
    recent: dict[str, list[float]] = field(default_factory=dict)  # each loss, at each step since a validation
    log: list[dict[str, Any]] = field(default_factory=list)


class Checkpoints:
    """The `training` folder inside a model folder. `identity` holds what a resumed run may not change."""

    def __init__(self, model_folder: Path, identity: Mapping[str, object], name: str = CHECKPOINT) -> None:
        self._folder = model_folder
        self.path = model_folder / name
        self._identity = json.loads(json.dumps(identity))
        self.earlier_log: list[dict[str, Any]] = []  # of the loops before this one

    def save(self, position: Position, weights: Weights) -> None:
        if not all(tensor.isfinite().all() for tensor in weights.state().values()):
            raise SaybackError("the weights are no longer finite", "Lower learning_rate, and train again.")
        about = {"format": FORMAT, "identity": self._identity, "position": asdict(position)}
        with replacing(self.path, like=self._folder / MANIFEST) as temporary:
            try:  # straight to the file: as bytes, it would take its size in memory twice more
                safetensors.torch.save_file(weights.state(), temporary, {"sayback": json.dumps(about)})
            except safetensors.SafetensorError as error:
                raise SaybackError(f"cannot be written ({error})", "Choose another place.", self.path) from error
        write_log(self._folder, self.earlier_log + position.log)

    def restore(self, weights: Weights) -> Position:
        """Load the checkpoint into `weights`, and return the position to resume from."""
        about = self.open()
        with self._reading():
            # A tensor that is not copied keeps the file mapped, and Windows could then not replace it.
            weights.restore({name: each.clone() for name, each in safetensors.torch.load_file(self.path).items()})
            return Position(**about["position"])

    def is_of_this_run(self) -> bool:
        """Whether there is a readable checkpoint with this run's identity."""
        try:
            return bool(self.open())
        except SaybackError:
            return False

    def settings(self, section: str) -> dict[str, Any]:
        """One section of the config that the checkpoint was saved with. It is empty if there is no checkpoint."""
        with self._reading():
            return self._about()["identity"]["config"][section] if self.path.exists() else {}

    def open(self) -> dict[str, Any]:
        """The checkpoint's metadata. Raise an error if it is missing, damaged or from a different run."""
        if not self.path.exists():
            raise SaybackError(
                "there is no checkpoint to resume from", f"Train without {option('resume', True)}.", self.path
            )
        with self._reading():
            self._require_same_run(about := self._about())
        return about

    def _about(self) -> dict[str, Any]:
        with safetensors.safe_open(self.path, "pt") as file:
            return dict(json.loads((file.metadata() or {})["sayback"]))

    @contextmanager
    def _reading(self) -> Iterator[None]:
        try:
            yield
        except (safetensors.SafetensorError, json.JSONDecodeError, KeyError, TypeError) as error:
            raise SaybackError(
                f"the checkpoint is damaged ({error})", f"Train again with {option('overwrite', True)}.", self.path
            ) from error

    def _require_same_run(self, about: Mapping[str, Any]) -> None:
        if about["format"] not in (1, FORMAT):
            raise SaybackError(f"the checkpoint has format {about['format']}", "Upgrade sayback.", self.path)
        # "judge" named an entailment model. A resumed run vets its examples anew, so it can go on with today's judge.
        saved = {name: value for name, value in about["identity"].items() if name != "judge"}
        if about["format"] == 1 and self._identity.get("has_markup"):  # its checksums are of texts stripped otherwise
            saved = saved | {"data": {"records": saved["data"]["records"]}}
        if about["format"] == 1 and self._identity.get("has_graphs"):  # its checksum is of graphs made otherwise
            saved = {name: value for name, value in saved.items() if name != "data"}
        if changed := _differences(saved, self._identity):
            raise SaybackError(
                f"this run differs from the saved one in its {', '.join(changed)}",
                "Resume with the same files and settings, or train into another folder.",
                self.path,
            )


def _differences(saved: Mapping[str, Any], given: Mapping[str, Any]) -> list[str]:
    """The names of the saved settings that differ. New ones are ignored, so adding a setting breaks no checkpoint."""
    changed = []
    for name, value in saved.items():
        if isinstance(value, dict):
            changed += _differences(value, given.get(name, {}))
        elif value != given.get(name):
            changed.append(name)
    return changed

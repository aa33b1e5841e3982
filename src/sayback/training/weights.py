"""The weights under training: their optimiser, their running average and the best average so far."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager

import torch
from torch import Tensor, nn
from torch.optim import Optimizer

from sayback.errors import SaybackError
from sayback.option_names import option
from sayback.settings import TrainingSettings
from sayback.training.muon import Muon


class OtherShapes(SaybackError):
    """A checkpoint's weights have different shapes from the networks'."""


class Weights:
    def __init__(self, modules: nn.Module, settings: TrainingSettings) -> None:
        self._settings = settings
        self._live = {name: weight for name, weight in modules.named_parameters() if weight.requires_grad}
        self._average = {name: weight.detach().clone() for name, weight in self._live.items()}
        self._best = {name: weight.detach().clone() for name, weight in self._live.items()}
        self._optimisers = _optimisers(modules, list(self._live.values()), settings)

    @torch.no_grad()
    def update(self, step: int, *, usable: bool = True) -> bool:
        """Apply the gradients and clear them, and return whether they were applied.

        They are only cleared if they are not finite, or not `usable`. `step` sets the decay of the running average.
        """
        norm = nn.utils.clip_grad_norm_(self._live.values(), self._settings.clip, foreach=True)
        applied = usable and bool(norm.isfinite())
        if applied:
            for optimiser in self._optimisers.values():
                optimiser.step()
            # A short memory at first, or the random start would linger in the average.
            decay = min(self._settings.average, step / (step + 10))
            for name, weight in self._live.items():
                self._average[name].lerp_(weight, 1 - decay)
        for weight in self._live.values():
            weight.grad = None
        return applied

    def mark_best(self) -> None:
        """Remember the running average as the best weights so far."""
        _copy(self._average, self._best)

    def adopt(self, *, best: bool) -> None:
        """Load the best average into the modules, or with `best=False` the current average."""
        _copy(self._best if best else self._average, self._live)

    @contextmanager
    def averaged(self) -> Iterator[None]:
        """Temporarily load the running average into the modules."""
        saved = {name: weight.detach().clone() for name, weight in self._live.items()}
        self.adopt(best=False)
        try:
            yield
        finally:
            _copy(saved, self._live)

    def state(self) -> dict[str, Tensor]:
        """All that a checkpoint needs: the live, averaged and best weights, and the optimisers' moments."""
        state = {f"{kind}/{name}": tensor for kind, group in self._groups().items() for name, tensor in group.items()}
        for kind, optimiser in self._optimisers.items():
            for index, moments in optimiser.state_dict()["state"].items():
                state |= {f"{kind}/{index}/{name}": tensor for name, tensor in moments.items()}
        return state

    def restore(self, state: Mapping[str, Tensor]) -> None:
        if any(state[f"live/{name}"].shape != weight.shape for name, weight in self._live.items()):
            raise OtherShapes(
                "the checkpoint is of networks with other sizes", f"Train again with {option('overwrite', True)}."
            )
        for kind, group in self._groups().items():
            _copy({name: state[f"{kind}/{name}"] for name in group}, group)
        for kind, optimiser in self._optimisers.items():
            moments: dict[int, dict[str, Tensor]] = {}
            for key, tensor in state.items():
                if key.startswith(f"{kind}/"):
                    _, index, name = key.split("/")
                    moments.setdefault(int(index), {})[name] = tensor
            optimiser.load_state_dict(optimiser.state_dict() | {"state": moments})

    def _groups(self) -> dict[str, Mapping[str, Tensor]]:
        return {"live": self._live, "average": self._average, "best": self._best}


def _optimisers(modules: nn.Module, weights: list[nn.Parameter], settings: TrainingSettings) -> dict[str, Optimizer]:
    tables = {layer.weight for layer in modules.modules() if isinstance(layer, nn.Embedding)}
    linear = {layer.weight for layer in modules.modules() if isinstance(layer, nn.Linear) and settings.matrix_rate}
    matrices = dict.fromkeys(weight for weight in weights if weight in linear and weight not in tables)
    others = (weight for weight in weights if weight not in matrices)
    adam = torch.optim.Adam(others, settings.learning_rate, fused=True)
    return {"adam": adam, "muon": Muon(list(matrices), settings.matrix_rate)} if matrices else {"adam": adam}


@torch.no_grad()
def _copy(source: Mapping[str, Tensor], destination: Mapping[str, Tensor]) -> None:
    for name, tensor in destination.items():
        tensor.copy_(source[name])

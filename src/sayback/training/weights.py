"""The weights under training: their optimiser, their running average and the best average so far."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager

import torch
from torch import Tensor, nn

from sayback.training.settings import TrainingSettings


class Weights:
    def __init__(self, modules: nn.Module, settings: TrainingSettings) -> None:
        self._settings = settings
        self._live = {name: weight for name, weight in modules.named_parameters() if weight.requires_grad}
        self._average = {name: weight.detach().clone() for name, weight in self._live.items()}
        self._best = {name: weight.detach().clone() for name, weight in self._live.items()}
        self._optimiser = torch.optim.Adam(self._live.values(), settings.learning_rate, fused=True)

    @torch.no_grad()
    def update(self, step: int, *, usable: bool = True) -> bool:
        """Apply the gradients and clear them. Gradients that are not finite are only cleared."""
        norm = nn.utils.clip_grad_norm_(self._live.values(), self._settings.clip, foreach=True)
        applied = usable and bool(norm.isfinite())
        if applied:
            self._optimiser.step()
            # A short memory at first, or the random start would linger in the average.
            decay = min(self._settings.average, step / (step + 10))
            for name, weight in self._live.items():
                self._average[name].lerp_(weight, 1 - decay)
        self._optimiser.zero_grad()
        return applied

    def mark_best(self) -> None:
        _copy(self._average, self._best)

    def adopt(self, *, best: bool) -> None:
        """Leave the modules holding the best average, or else the present one."""
        _copy(self._best if best else self._average, self._live)

    @contextmanager
    def averaged(self) -> Iterator[None]:
        """Lend the modules the running average."""
        held = {name: weight.detach().clone() for name, weight in self._live.items()}
        self.adopt(best=False)
        try:
            yield
        finally:
            _copy(held, self._live)

    def state(self) -> dict[str, Tensor]:
        state = {f"{kind}/{name}": tensor for kind, group in self._groups().items() for name, tensor in group.items()}
        for index, moments in self._optimiser.state_dict()["state"].items():
            state |= {f"adam/{index}/{name}": tensor for name, tensor in moments.items()}
        return state

    def restore(self, state: Mapping[str, Tensor]) -> None:
        for kind, group in self._groups().items():
            _copy({name: state[f"{kind}/{name}"] for name in group}, group)
        moments: dict[int, dict[str, Tensor]] = {}
        for key, tensor in state.items():
            if key.startswith("adam/"):
                _, index, name = key.split("/")
                moments.setdefault(int(index), {})[name] = tensor
        self._optimiser.load_state_dict(self._optimiser.state_dict() | {"state": moments})

    def _groups(self) -> dict[str, Mapping[str, Tensor]]:
        return {"live": self._live, "average": self._average, "best": self._best}


@torch.no_grad()
def _copy(source: Mapping[str, Tensor], destination: Mapping[str, Tensor]) -> None:
    for name, tensor in destination.items():
        tensor.copy_(source[name])

"""What search and training assume of every network, as a test that any network can be put to."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import partial
from typing import Any

import torch
from torch import Tensor, nn

from sayback.networks.catalogue import network_kind
from sayback.networks.interface import Memory, Network, Tokens
from sayback.networks.storing import dump_weights, load_weights
from sayback.settings import build

_VOCABULARY = 20
_SOURCE = Tokens.of([[7, 8, 9, 10, 2], [11, 2], [12, 13, 2]])
_PREVIOUS = Tokens.of([[9, 8, 7, 2], [5, 6, 7, 2], [3, 3, 4, 2]]).shifted()

_close = partial(torch.testing.assert_close, atol=1e-4, rtol=1e-3)
Maker = Callable[[], Network[Any]]


def check_network(name: str, settings: Mapping[str, Any] | None = None) -> None:
    """Test the registered network `name`, built with `settings`. An AssertionError names any rule that it breaks."""
    kind = network_kind(name)
    built: Any = build(kind.settings, settings or {}, "network")

    def make() -> Network[Any]:
        return kind.make(_VOCABULARY, built, {"depth": 4}).eval()

    with torch.random.fork_rng([]):
        for rule in _RULES:
            torch.manual_seed(0)
            try:
                rule(make)
            except Exception as error:
                raise AssertionError(f"The network {name!r} breaks this rule: {rule.__doc__}") from error


def _logits(network: Network[Any], source: Tokens = _SOURCE, memory: Memory | None = None) -> Tensor:
    return network.decode(network.encode(source, memory), _PREVIOUS[: len(source.ids)]).logits


def _differ(first: Tensor, second: Tensor) -> None:
    if torch.equal(first, second):
        raise AssertionError("nothing changed")


# Each rule's docstring is the message of its failure.
def _shapes(make: Maker) -> None:
    """Logits are float32, [batch, target, vocabulary], and depend on the source."""
    logits = _logits(network := make())
    _close(logits.isfinite().to(logits.dtype), torch.ones(*_PREVIOUS.shape, _VOCABULARY))
    _differ(logits, _logits(network, replace(_SOURCE, ids=_SOURCE.ids.flip(0))))


def _padding(make: Maker) -> None:
    """Padding and neighbours change nothing."""
    together = _logits(network := make())
    for row in range(len(together)):
        state = network.encode(_SOURCE.select(torch.tensor([row])))
        _close(network.decode(state, _PREVIOUS[row : row + 1]).logits[0], together[row])


def _steps(make: Maker) -> None:
    """Steps equal a whole target, even when the rows are reordered, and decoding leaves its state as it was."""
    whole, order = _logits(network := make()), torch.tensor([2, 0, 0])
    state = network.decode(network.encode(_SOURCE), _PREVIOUS[:, :2]).state.select(order)
    for step in (2, 3):
        network.decode(state, _PREVIOUS[order, :1])
        decoded = network.decode(state, _PREVIOUS[order, step, None])
        _close(decoded.logits[:, 0], whole[order, step])
        state = decoded.state


def _soft_rows(make: Maker) -> None:
    """One-hot rows equal ids, and a straight-through look-up has the gradient of the product."""
    network, one_hot = make(), nn.functional.one_hot(_SOURCE.ids, _VOCABULARY).float()
    _close(_logits(network, Tokens(torch.zeros_like(_SOURCE.ids), _SOURCE.lengths, one_hot)), _logits(network))
    soft = torch.rand(one_hot.shape, requires_grad=True)
    sources = replace(_SOURCE, soft=one_hot + soft - soft.detach()), replace(_SOURCE, soft=soft, straight_through=True)
    wanted = [soft, *(weight for weight in network.parameters() if weight.requires_grad)]
    gradients = [
        torch.autograd.grad(_logits(network, s).square().mean(), wanted, materialize_grads=True) for s in sources
    ]
    for product, look_up in zip(*gradients, strict=True):
        _close(product, look_up, atol=1e-4 * (1 + product.abs().max().item()))
    _differ(gradients[0][0], torch.zeros_like(soft))


def _features(make: Maker) -> None:
    """Per-token features reach the output."""
    network = make()
    _differ(*(_logits(network, replace(_SOURCE, features={"depth": _SOURCE.ids % depths})) for depths in (1, 4)))


def _attention(make: Maker) -> None:
    """Attention covers the source and any extra memory, but no padding."""
    network = make()
    memory = Memory(torch.randn(3, 2, network.width), torch.tensor([[True, True], [True, False], [False, False]]))
    attention = network.decode(network.encode(_SOURCE, memory), _PREVIOUS, attention=True).attention
    if attention is None:
        raise AssertionError("it gave none")
    _close(attention.sum(dim=-1), torch.ones(_PREVIOUS.shape))
    _close(attention[:, 0] > 0, torch.cat([_SOURCE.mask, memory.mask], dim=1), atol=0, rtol=0)
    _close(_logits(network, memory=memory)[2], _logits(network)[2])


def _storing(make: Maker) -> None:
    """Its saved weights are all there is to it."""
    first, second = make(), make()
    load_weights(second, dump_weights(first))
    _close(_logits(second), _logits(first))


_RULES = _shapes, _padding, _steps, _soft_rows, _features, _attention, _storing

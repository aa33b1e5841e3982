from dataclasses import replace

import pytest
import torch
from torch.nn.functional import one_hot
from torch.testing import assert_close

from sayback.networks.compact import Compact
from sayback.networks.interface import Memory, Tokens
from sayback.networks.lstm import Lstm, LstmSettings

VOCABULARY = 20
SOURCE = Tokens.of([[7, 8, 9, 10, 2], [11, 2], [12, 13, 2]])
PREVIOUS = Tokens.of([[9, 8, 7, 2], [5, 6, 7, 2], [3, 3, 4, 2]]).shifted()


@pytest.fixture(params=[Lstm, Compact])
def network(request):
    torch.manual_seed(0)
    return request.param(VOCABULARY, LstmSettings(embedding=8, hidden=12), features={"depth": 4}).eval()


def logits(network, source=SOURCE, previous=PREVIOUS, memory=None):
    return network.decode(network.encode(source, memory), previous).logits


def test_the_default_is_the_papers_size():
    shapes = {name: tuple(weight.shape) for name, weight in Lstm(VOCABULARY, LstmSettings()).named_parameters()}
    assert shapes["source_embedding.words.weight"] == shapes["target_embedding.weight"] == (VOCABULARY, 500)
    recurrent = [shape[1] for name, shape in shapes.items() if "weight_hh" in name]
    assert recurrent == [128, 128, 128, 128, 256, 256]


def test_padding_changes_nothing(network):
    for row in range(3):
        alone = logits(network, SOURCE.select(torch.tensor([row])), PREVIOUS[row : row + 1])
        assert_close(alone[0], logits(network)[row])


def test_steps_equal_a_whole_target_even_when_reordered(network):
    order = torch.tensor([2, 0, 0])
    state = network.decode(network.encode(SOURCE), PREVIOUS[:, :2]).state.select(order)
    for step in (2, 3):
        decoded = network.decode(state, PREVIOUS[order, step, None])
        assert_close(decoded.logits[:, 0], logits(network)[order, step])
        state = decoded.state


def test_one_hot_rows_equal_ids(network):
    rows = one_hot(SOURCE.ids, VOCABULARY).float()
    assert_close(logits(network, Tokens(torch.zeros_like(SOURCE.ids), SOURCE.lengths, rows)), logits(network))


def test_the_straight_through_look_up_has_the_gradient_of_the_product(network):
    soft = torch.rand(*SOURCE.ids.shape, VOCABULARY, requires_grad=True)
    product = replace(SOURCE, soft=one_hot(SOURCE.ids, VOCABULARY) + soft - soft.detach())
    look_up = replace(SOURCE, soft=soft, straight_through=True)
    wanted = [soft, getattr(network, "lstm", network).source_embedding.words.weight]
    assert_close(
        *(torch.autograd.grad(logits(network, source).square().sum(), wanted) for source in (product, look_up))
    )


def test_features_reach_the_output(network):
    shallow, deep = (replace(SOURCE, features={"depth": torch.full_like(SOURCE.ids, depth)}) for depth in (0, 3))
    assert not torch.allclose(logits(network, shallow), logits(network, deep))


def test_attention_covers_the_source_and_extra_memory_but_no_padding(network):
    memory = Memory(torch.randn(3, 2, 12), torch.tensor([[True, True], [True, False], [False, False]]))
    attention = network.decode(network.encode(SOURCE, memory), PREVIOUS, attention=True).attention
    assert_close(attention.sum(dim=-1), torch.ones(3, 4))
    assert torch.equal(attention[:, 0] > 0, torch.cat([SOURCE.mask, memory.mask], dim=1))
    assert_close(logits(network, memory=memory)[2], logits(network)[2])
